#include "campaign/summary.h"

#include <inttypes.h>

#include "base/path.h"
#include "base/text.h"

int summary_load(Db *db, const char *word, Summary *summary) {
    int r = campaign_get_by_word(db, word, &summary->campaign);
    const int64_t id = summary->campaign.id;

    if (r == 0)
        r = attempt_list(db, id, SUMMARY_ROWS_MAX, &summary->attempts);
    if (r == 0)
        r = attempt_list_distinct(db, id, &summary->builds);
    if (r == 0)
        r = crash_list(db, &(CrashFilter){ id, NULL, SUMMARY_ROWS_MAX }, &summary->crashes);
    if (r == 0)
        r = failure_list(db, id, &summary->failures);
    if (r == 0)
        r = sample_list(db, id, &summary->samples);
    if (r == 0)
        r = yield_report_load(db, &summary->campaign, &summary->yield);
    return r;
}

void summary_done(Summary *summary) {
    campaign_done(&summary->campaign);
    attempt_list_done(&summary->attempts);
    attempt_list_done(&summary->builds);
    crash_list_done(&summary->crashes);
    failure_list_done(&summary->failures);
    sample_list_done(&summary->samples);
    yield_report_done(&summary->yield);
}

static json_t *new_array(json_t *object, const char *key) {
    json_t *array = must_have(json_array());
    (void) json_object_set_new(object, key, array);
    return array;
}

json_t *campaign_with_builds_to_json(const Campaign *campaign, const AttemptList *builds) {
    static const char *const keys[] = { "attempt", "variant",    "program",      "digest",
                                        "modules", "build_args", "fork_workers", "revision" };
    json_t *object = campaign_to_json(campaign);
    json_t *array = new_array(object, "builds");

    LIST_FOREACH (build, builds) {
        AUTO_JSON json_t *attempt = attempt_to_json(build);
        json_t *entry = must_have(json_object());
        for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
            (void) json_object_set(entry, keys[i], json_object_get(attempt, keys[i]));
        (void) json_array_append_new(array, entry);
    }
    return object;
}

json_t *summary_to_json(const Summary *summary) {
    json_t *object = campaign_with_builds_to_json(&summary->campaign, &summary->builds);
    json_t *attempts = new_array(object, "attempts"), *crashes = new_array(object, "crashes");
    json_t *failures = new_array(object, "failures"), *series = new_array(object, "series");

    LIST_FOREACH (attempt, &summary->attempts)
        (void) json_array_append_new(attempts, attempt_to_json(attempt));
    LIST_FOREACH (crash, &summary->crashes)
        (void) json_array_append_new(crashes, crash_to_json(crash));
    LIST_FOREACH (failure, &summary->failures)
        (void) json_array_append_new(failures, failure_to_json(failure));
    LIST_FOREACH (sample, &summary->samples)
        (void) json_array_append_new(series, sample_to_json(sample));
    yield_report_put(&summary->yield, object);
    return object;
}

const FailureReport *summary_report_of(const Summary *summary, const Crash *crash) {
    LIST_FOREACH (failure, &summary->failures)
        if (failure->artifact && streq(failure->artifact, path_basename(crash->path)))
            return failure;
    return NULL;
}

static const char *modules_of(const Attempt *attempt) {
    return attempt->modules ?: "all";
}

/* The newest of builds that is of that variant, or NULL. */
static const Attempt *newest_of_variant(const AttemptList *builds, const char *variant) {
    const Attempt *newest = NULL;
    LIST_FOREACH (build, builds)
        if (streq_or_null(build->variant, variant))
            newest = build;
    return newest;
}

bool builds_have_changed(const AttemptList *builds) {
    LIST_FOREACH (build, builds)
        if (newest_of_variant(builds, build->variant) != build ||
            !build->variant != !builds->items[0].variant)
            return true;
    return false;
}

const Attempt *builds_first_like(const AttemptList *builds, const Attempt *build) {
    LIST_FOREACH (other, builds)
        if (other->build_id == build->build_id && streq_or_null(other->variant, build->variant))
            return other;
    return build;
}

bool builds_were_replaced(const AttemptList *builds) {
    LIST_FOREACH (build, builds)
        if (newest_of_variant(builds, build->variant)->build_id != build->build_id ||
            !build->variant != !builds->items[0].variant)
            return true;
    return false;
}

char *builds_variant_names(const AttemptList *builds) {
    CLEANUP(strv_done) Strv names = { 0 };

    LIST_FOREACH (build, builds)
        if (build->variant && !strv_contains(&names, build->variant))
            strv_add(&names, build->variant);
    strv_sort(&names);
    return names.count > 0 ? strv_join(&names, ",") : NULL;
}

bool builds_mix_variants(const AttemptList *builds) {
    LIST_FOREACH (build, builds)
        if (!streq_or_null(build->variant, builds->items[0].variant))
            return true;
    return false;
}

/* Gives only the names, since a value may be a secret. */
static char *differing_arguments(const Attempt *a, const Attempt *b) {
    AUTO_JSON json_t *first = json_loads(a->build_args, 0, NULL);
    AUTO_JSON json_t *second = json_loads(b->build_args, 0, NULL);
    CLEANUP(strv_done) Strv names = { 0 };
    const char *name;
    json_t *value;

    json_object_foreach (first, name, value) {
        if (!json_equal(value, json_object_get(second, name)))
            strv_add(&names, name);
    }
    json_object_foreach (second, name, value) {
        if (!json_object_get(first, name))
            strv_add(&names, name);
    }
    return strv_join(&names, ", ");
}

static void compare_builds(const Attempt *a, const Attempt *b, Strv *objections) {
    AUTO_FREE char *arguments = differing_arguments(a, b);

    if (!streq_or_null(a->digest, b->digest))
        strv_add(objections, "they ran different builds, and edges are counted within one build");
    if (arguments[0] != '\0')
        strv_addf(objections, "the build arguments differ: %s", arguments);
    if (!streq_or_null(a->modules, b->modules))
        strv_addf(objections, "the modules differ: %s and %s", modules_of(a), modules_of(b));
    if ((a->workers > 0) != (b->workers > 0))
        strv_add(objections, "only one ran in fork mode, which runs the target differently");
}

/* Compares each variant with itself. A target without variants has just the one that is NULL. */
static void compare_variants(const AttemptList *a, const AttemptList *b, Strv *objections) {
    AUTO_FREE char *first = builds_variant_names(a), *second = builds_variant_names(b);

    if (!streq_or_null(first, second))
        strv_addf(objections, "the variants that ran differ: %s and %s", first ?: "none", second ?: "none");
    LIST_FOREACH (build, a) {
        const Attempt *other = newest_of_variant(b, build->variant);
        CLEANUP(strv_done) Strv found = { 0 };

        if (other && build == newest_of_variant(a, build->variant))
            compare_builds(build, other, &found);
        STRV_FOREACH (objection, &found)
            if (build->variant)
                strv_addf(objections, "for the variant %s, %s", build->variant, objection);
            else
                strv_add(objections, objection);
    }
}

static void check_one(const Summary *summary, Strv *objections) {
    if (summary->campaign.executions == ABSENT)
        strv_addf(objections, "campaign %" PRId64 " has no figures", summary->campaign.id);
    if (summary->campaign.edges_caveat == EDGES_MAY_BE_INFLATED)
        strv_addf(objections,
                  "the edges of campaign %" PRId64 " were stored from fork mode, and may be too high",
                  summary->campaign.id);
    if (builds_have_changed(&summary->builds))
        strv_addf(objections, "campaign %" PRId64 " changed its build or mode as it ran",
                  summary->campaign.id);
}

void summary_compare(const Summary *a, const Summary *b, Strv *objections) {
    const Campaign *first = &a->campaign, *second = &b->campaign;

    if (!streq_or_null(first->target, second->target)) {
        strv_addf(objections, "the targets differ: %s and %s", first->target, second->target);
        return;
    }
    check_one(a, objections);
    check_one(b, objections);
    if (a->builds.count > 0 && b->builds.count > 0)
        compare_variants(&a->builds, &b->builds, objections);
    if (first->millicores != second->millicores)
        strv_addf(objections, "they had %g and %g CPUs", (double) first->millicores / 1000,
                  (double) second->millicores / 1000);
    if (MAX(first->run_time, second->run_time) > 2 * MIN(first->run_time, second->run_time))
        strv_addf(objections, "one ran more than twice as long: %s and %s",
                  format_duration(first->run_time).text, format_duration(second->run_time).text);
}
