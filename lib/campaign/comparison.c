#include "campaign/comparison.h"

#include "db/measurement.h"

/* Keys of a campaign's JSON. */
static const char *const figures[] = {
    "run_seconds", "cpu_seconds",    "executions",         "mean_exec_per_second", "coverage_edges",
    "features",    "corpus_inputs",  "corpus_bytes",       "peak_rss_bytes",       "peak_memory_bytes",
    "crash_count", "measured_edges", "measured_functions",
};

static json_t *difference(const json_t *a, const json_t *b) {
    if (json_is_integer(a) && json_is_integer(b))
        return json_integer(json_integer_value(b) - json_integer_value(a));
    return json_is_number(a) && json_is_number(b) ? json_real(json_number_value(b) - json_number_value(a))
                                                  : json_null();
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

int comparison_make(Db *db, const Summary *a, const Summary *b, json_t **ret_answer) {
    CLEANUP(strv_done) Strv objections = { 0 };
    summary_compare(a, b, &objections);

    json_t *const objects[] = { campaign_with_builds_to_json(&a->campaign, &a->builds),
                                campaign_with_builds_to_json(&b->campaign, &b->builds) };
    json_t *differences = must_have(json_object());
    for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
        (void) json_object_set_new(
            differences, figures[i],
            difference(json_object_get(objects[0], figures[i]), json_object_get(objects[1], figures[i])));
    /* The engine counts these within the variant that it runs. Only measured figures come from one build. */
    const bool mixes_variants = builds_mix_variants(&a->builds) || builds_mix_variants(&b->builds);
    if (mixes_variants)
        (void) json_object_set_new(differences, "coverage_edges", json_null());
    /* Levers change what counts as a feature, and so which inputs the engine keeps. */
    if (mixes_variants || a->campaign.trend != TREND_NONE || b->campaign.trend != TREND_NONE) {
        (void) json_object_set_new(differences, "features", json_null());
        (void) json_object_set_new(differences, "corpus_inputs", json_null());
        (void) json_object_set_new(differences, "corpus_bytes", json_null());
    }

    AUTO_JSON json_t *answer =
        must_have(json_pack("{s:[oo], s:o, s:b}", "campaigns", objects[0], objects[1], "differences",
                            differences, "comparable", objections.count == 0));
    json_put_strv(answer, "objections", &objections);
    const int r = put_functions(db, answer, "functions_gained", &b->campaign, &a->campaign)
                      ?: put_functions(db, answer, "functions_lost", &a->campaign, &b->campaign);
    if (r == 0)
        *ret_answer = TAKE(answer);
    return r;
}
