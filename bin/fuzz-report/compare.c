#include "compare.h"

#include <math.h>

#include "base/text.h"

/* An engine overruns its time a little. */
static const double duration_tolerance = 1.1;
/* Among small numbers, any move is a large percentage. */
static const double least_move = 5;

#define DIFFERENT_FUZZER (DIFFERENT_ENGINE | DIFFERENT_VARIANTS)

const Measure measures[4] = {
    { FIGURE_NEW_INPUTS, "New inputs", DIFFERENT_FUZZER | DIFFERENT_DURATION, INFINITY },
    { FIGURE_CORPUS, "Corpus", DIFFERENT_FUZZER | DIFFERENT_DURATION, 0.20 },
    { FIGURE_EDGES, "Map edges", DIFFERENT_FUZZER | DIFFERENT_DURATION | DIFFERENT_MAP, 0.05 },
    { FIGURE_SPEED, "Execs/s", DIFFERENT_FUZZER, 0.25 },
};

static bool differs(const TargetResult *result, Figure figure, double tolerance) {
    const double now = result->figures[figure], then = result->before->figures[figure];
    return now > then * tolerance || then > now * tolerance;
}

static bool variants_differ(const TargetResult *result) {
    AUTO_FREE char *now = result_variants(result, "variants");
    AUTO_FREE char *then = result_variants(result->before, "variants");
    return !streq(now, then) || !streq_or_null(result->variant, result->before->variant);
}

unsigned result_differences(const TargetResult *result) {
    if (!result->before)
        return 0;
    if (!streq(result->engine, result->before->engine))
        return DIFFERENT_ENGINE;
    if (variants_differ(result))
        return DIFFERENT_VARIANTS;
    return (differs(result, FIGURE_SECONDS, duration_tolerance) ? DIFFERENT_DURATION : 0U) |
           (differs(result, FIGURE_MAP_SIZE, 1) ? DIFFERENT_MAP : 0U);
}

bool result_compares(const TargetResult *result, const Measure *measure) {
    return result->before && !isnan(result->figures[measure->figure]) &&
           !isnan(result->before->figures[measure->figure]) &&
           (result_differences(result) & measure->depends_on) == 0;
}

bool result_moved(const TargetResult *result, const Measure *measure) {
    if (!result_compares(result, measure))
        return false;
    const double then = result->before->figures[measure->figure];
    const double move = fabs(result->figures[measure->figure] - then);
    return move >= least_move && move >= then * measure->notable;
}

bool failure_is_new(const Round *round, const TargetResult *result, const FailureKind *kind) {
    return round->before && result_failed(result, kind) &&
           (!result->before || result_passed(result->before, kind));
}

bool failure_is_retitled(const TargetResult *result, const FailureKind *kind) {
    const char *now = json_get_text(result_sample(result, kind), "title");
    const char *then = result->before ? json_get_text(result_sample(result->before, kind), "title") : NULL;
    return now && then && !streq(now, then);
}
