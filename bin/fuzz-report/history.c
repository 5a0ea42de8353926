#include "history.h"

#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "html.h"

const FailureKind failure_kinds[] = {
    { FIGURE_CRASHES, "crash", "crashes", "crash_sample" },
    { FIGURE_TIMEOUTS, "timeout", "timeouts", "timeout_sample" },
    { 0 },
};

static TargetResult result_new(const json_t *json) {
    static const char *const keys[FIGURE_COUNT] = {
        [FIGURE_NEW_INPUTS] = "new_inputs", [FIGURE_CORPUS] = "corpus_inputs",
        [FIGURE_EDGES] = "coverage_edges",  [FIGURE_SECONDS] = "run_seconds",
        [FIGURE_MAP_SIZE] = "total_edges",  [FIGURE_EXECUTIONS] = "executions",
        [FIGURE_CRASHES] = "crashes",       [FIGURE_TIMEOUTS] = "timeouts",
    };
    TargetResult result = { .json = json,
                            .target = json_get_text(json, "target"),
                            .engine = json_get_text(json, "engine"),
                            .variant = json_get_text(json, "variant") };

    for (size_t i = 0; i < FIGURE_COUNT; i++) {
        const int64_t count = keys[i] ? json_get_count(json, keys[i]) : ABSENT;
        result.figures[i] = count == ABSENT ? NAN : (double) count;
    }
    if (result.figures[FIGURE_SECONDS] > 0)
        result.figures[FIGURE_SPEED] = result.figures[FIGURE_EXECUTIONS] / result.figures[FIGURE_SECONDS];
    return result;
}

static int by_target(const void *a, const void *b) {
    return strverscmp(((const TargetResult *) a)->target, ((const TargetResult *) b)->target);
}

static Round round_new(const json_t *json) {
    const json_t *results = json_object_get(json, "results");
    Round round = { .json = json,
                    .project = json_get_text(json, "project"),
                    .count = json_array_size(results),
                    .newest = true };

    (void) snprintf(round.name.text, sizeof round.name.text, "Round %" PRId64, json_get_count(json, "id"));
    round.results = xcalloc(round.count, sizeof *round.results);
    for (size_t i = 0; i < round.count; i++)
        round.results[i] = result_new(json_array_get(results, i));
    qsort(round.results, round.count, sizeof *round.results, by_target);
    return round;
}

static int newest_first(const void *a, const void *b) {
    const json_t *x = ((const Round *) a)->json, *y = ((const Round *) b)->json;
    const int64_t later = json_get_time(y, "started_at") - json_get_time(x, "started_at")
                              ?: json_get_count(y, "id") - json_get_count(x, "id");
    return (later > 0) - (later < 0) ?: strcmp(((const Round *) a)->project, ((const Round *) b)->project);
}

static void round_follow(Round *round, Round *before) {
    before->newest = false;
    round->before = before;
    for (size_t i = 0; i < round->count; i++)
        round->results[i].before = round_find(before, round->results[i].target);
}

History history_new(const json_t *document) {
    const json_t *rounds = json_object_get(document, "rounds");
    AUTO_JSON json_t *last_of_project = must_have(json_object());
    History history = { .count = json_array_size(rounds) };

    history.rounds = xcalloc(history.count + 1, sizeof *history.rounds);
    for (size_t i = 0; i < history.count; i++)
        history.rounds[i] = round_new(json_array_get(rounds, i));
    qsort(history.rounds, history.count, sizeof *history.rounds, newest_first);
    for (size_t i = 0; i < history.count; i++) {
        Round *round = &history.rounds[i];
        const int64_t later = json_get_count(last_of_project, round->project);
        if (later != ABSENT)
            round_follow(&history.rounds[later], round);
        json_put_count(last_of_project, round->project, (int64_t) i);
    }
    history.projects = json_object_size(last_of_project);
    return history;
}

void history_done(History *history) {
    for (size_t i = 0; i < history->count; i++)
        free(history->rounds[i].results);
    free(history->rounds);
    *history = (History){ 0 };
}

const TargetResult *round_find(const Round *round, const char *target) {
    return bsearch(&(TargetResult){ .target = target }, round->results, round->count, sizeof(TargetResult),
                   by_target);
}

char *result_variants(const TargetResult *result, const char *key) {
    const json_t *list = json_object_get(result->json, key);
    CLEANUP(strv_done) Strv names = { 0 };

    for (size_t i = 0; i < json_array_size(list); i++)
        strv_add(&names, json_string_value(json_array_get(list, i)));
    strv_sort(&names);
    return strv_join(&names, ", ");
}

const json_t *result_sample(const TargetResult *result, const FailureKind *kind) {
    const json_t *sample = json_object_get(result->json, kind->sample_key);
    return json_is_object(sample) ? sample : NULL;
}

bool result_failed(const TargetResult *result, const FailureKind *kind) {
    return result->figures[kind->figure] > 0 || result_sample(result, kind);
}

bool result_failed_at_all(const TargetResult *result) {
    for (const FailureKind *kind = failure_kinds; kind->one; kind++)
        if (result_failed(result, kind))
            return true;
    return false;
}

bool result_passed(const TargetResult *result, const FailureKind *kind) {
    return result->figures[kind->figure] == 0 && !result_sample(result, kind);
}

bool result_passed_all(const TargetResult *result) {
    for (const FailureKind *kind = failure_kinds; kind->one; kind++)
        if (!result_passed(result, kind))
            return false;
    return true;
}

ShortText result_failures(const TargetResult *result, const FailureKind *kind) {
    const double count = result->figures[kind->figure];
    ShortText out;
    if (count > 0)
        return format_counted(count, kind->one, kind->many);
    (void) snprintf(out.text, sizeof out.text, "at least 1 %s", kind->one);
    return out;
}
