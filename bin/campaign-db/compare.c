#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "campaign/comparison.h"
#include "cli/output.h"
#include "cli/table.h"
#include "verbs.h"

static void add_number(Table *table, const json_t *value, bool is_change, bool is_doubtful) {
    const double number = json_number_value(value);
    if (json_is_number(value))
        table_addf(table, "%s%.*f%s", is_change && number > 0 ? "+" : "",
                   json_is_real(value) && fabs(number) < 1000, number, is_doubtful ? "?" : "");
    else
        table_add(table, NULL);
}

static bool may_be_inflated(const json_t *campaign, const char *figure) {
    return streq(figure, "coverage_edges") &&
           streq_or_null(json_get_text(campaign, "edges_caveat"), edges_caveat_names[EDGES_MAY_BE_INFLATED]);
}

/* That of a campaign's latest build, or NULL. */
static const char *revision_of(const json_t *campaign) {
    const json_t *builds = json_object_get(campaign, "builds");
    return json_get_text(json_array_get(builds, json_array_size(builds) - 1), "revision");
}

static void print_table(const json_t *answer) {
    const json_t *campaigns = json_object_get(answer, "campaigns"),
                 *objections = json_object_get(answer, "objections");
    const json_t *a = json_array_get(campaigns, 0), *b = json_array_get(campaigns, 1);
    AUTO_FREE char *headings = xasprintf("CAMPAIGN %" PRId64 " %" PRId64 " CHANGE", json_get_count(a, "id"),
                                         json_get_count(b, "id"));
    CLEANUP(table_done) Table table = table_new(headings);
    const char *figure;
    json_t *difference;

    json_object_foreach (json_object_get(answer, "differences"), figure, difference) {
        table_add(&table, figure);
        add_number(&table, json_object_get(a, figure), false, may_be_inflated(a, figure));
        add_number(&table, json_object_get(b, figure), false, may_be_inflated(b, figure));
        add_number(&table, difference, true, may_be_inflated(a, figure) || may_be_inflated(b, figure));
    }
    if (revision_of(a) || revision_of(b)) {
        table_add(&table, "revision");
        table_add(&table, format_revision(revision_of(a)).text);
        table_add(&table, format_revision(revision_of(b)).text);
        table_add(&table, NULL);
    }
    table_print(&table);
    if (json_array_size(objections) > 0)
        (void) puts("\nThese two are not comparable:");
    for (size_t i = 0; i < json_array_size(objections); i++)
        output_line("  %s", json_string_value(json_array_get(objections, i)));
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
    AUTO_JSON json_t *answer = NULL;

    if (summary_load(call->db, call->arguments[0], &a) < 0 ||
        summary_load(call->db, call->arguments[1], &b) < 0 || comparison_make(call->db, &a, &b, &answer) < 0)
        return call_fail(call);
    if (call->json) {
        json_print(answer, stdout);
        return EXIT_SUCCESS;
    }
    print_table(answer);
    print_functions("Functions gained", json_object_get(answer, "functions_gained"));
    print_functions("Functions lost", json_object_get(answer, "functions_lost"));
    return EXIT_SUCCESS;
}
