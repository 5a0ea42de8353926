#include <inttypes.h>
#include <math.h>

#include "campaign/summary.h"
#include "cli/output.h"
#include "cli/table.h"
#include "db/measurement.h"
#include "verbs.h"

/* Keys of a campaign's JSON. */
static const char *const figures[] = {
    "run_seconds",    "cpu_seconds", "executions",     "mean_exec_per_second",
    "coverage_edges", "features",    "corpus_inputs",  "corpus_bytes",
    "peak_rss_bytes", "crash_count", "measured_edges", "measured_functions",
};

static json_t *difference(const json_t *a, const json_t *b) {
    if (json_is_integer(a) && json_is_integer(b))
        return json_integer(json_integer_value(b) - json_integer_value(a));
    return json_is_number(a) && json_is_number(b) ? json_real(json_number_value(b) - json_number_value(a))
                                                  : json_null();
}

static void add_number(Table *table, const json_t *value, bool is_change) {
    const double number = json_number_value(value);
    if (json_is_number(value))
        table_addf(table, "%s%.*f", is_change && number > 0 ? "+" : "",
                   json_is_real(value) && fabs(number) < 1000, number);
    else
        table_add(table, NULL);
}

static void print_table(json_t *const *objects, const json_t *differences, const Strv *objections) {
    AUTO_FREE char *headings = xasprintf("CAMPAIGN %" PRId64 " %" PRId64 " CHANGE",
                                         json_get_count(objects[0], "id"), json_get_count(objects[1], "id"));
    CLEANUP(table_done) Table table = table_new(headings);

    for (size_t i = 0; i < ARRAY_SIZE(figures); i++) {
        table_add(&table, figures[i]);
        add_number(&table, json_object_get(objects[0], figures[i]), false);
        add_number(&table, json_object_get(objects[1], figures[i]), false);
        add_number(&table, json_object_get(differences, figures[i]), true);
    }
    table_print(&table);
    if (objections->count > 0)
        (void) puts("\nThese two are not comparable:");
    STRV_FOREACH (objection, objections)
        output_line("  %s", objection);
}

/* Null unless the functions of both are known. */
static int put_functions(Db *db, json_t *answer, const char *key, const Campaign *with,
                         const Campaign *without) {
    CLEANUP(function_list_done) FunctionList functions = { 0 };
    if (!with->reach_known || !without->reach_known)
        return json_object_set_new(answer, key, json_null());

    json_t *array = must_have(json_array());
    (void) json_object_set_new(answer, key, array);
    const int r = reach_list_beyond(db, with->id, without->id, &functions);
    LIST_FOREACH (function, &functions)
        (void) json_array_append_new(array, function_to_json(function));
    return r;
}

static void print_functions(const char *heading, const json_t *functions) {
    if (json_array_size(functions) > 0)
        (void) printf("\n%s:\n", heading);
    for (size_t i = 0; i < json_array_size(functions); i++) {
        const char *file = json_get_text(json_array_get(functions, i), "file") ?: "";
        output_line("  %s%s%s", json_get_text(json_array_get(functions, i), "function") ?: "",
                    file[0] ? " in " : "", file);
    }
}

int verb_compare(Call *call) {
    CLEANUP(summary_done) Summary a = { 0 }, b = { 0 };
    CLEANUP(strv_done) Strv objections = { 0 };

    if (summary_load(call->db, call->arguments[0], &a) < 0 ||
        summary_load(call->db, call->arguments[1], &b) < 0)
        return call_fail(call);
    summary_compare(&a, &b, &objections);

    json_t *const objects[] = { campaign_with_builds_to_json(&a.campaign, &a.variants),
                                campaign_with_builds_to_json(&b.campaign, &b.variants) };
    json_t *differences = must_have(json_object());
    for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
        (void) json_object_set_new(
            differences, figures[i],
            difference(json_object_get(objects[0], figures[i]), json_object_get(objects[1], figures[i])));

    AUTO_JSON json_t *answer =
        must_have(json_pack("{s:[oo], s:o, s:b}", "campaigns", objects[0], objects[1], "differences",
                            differences, "comparable", objections.count == 0));
    json_put_strv(answer, "objections", &objections);
    if (put_functions(call->db, answer, "functions_gained", &b.campaign, &a.campaign) < 0 ||
        put_functions(call->db, answer, "functions_lost", &a.campaign, &b.campaign) < 0)
        return call_fail(call);
    if (call->json) {
        json_print(answer, stdout);
        return EXIT_SUCCESS;
    }
    print_table(objects, differences, &objections);
    print_functions("Functions gained", json_object_get(answer, "functions_gained"));
    print_functions("Functions lost", json_object_get(answer, "functions_lost"));
    return EXIT_SUCCESS;
}
