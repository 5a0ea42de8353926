/* What may be said about a result and the one before it. */
#pragma once

#include "history.h"

/* Ways in which two runs differ, as bits. */
typedef enum RunDifference {
    DIFFERENT_ENGINE = 1 << 0,
    DIFFERENT_DURATION = 1 << 1,
    DIFFERENT_MAP = 1 << 2,
    DIFFERENT_VARIANTS = 1 << 3,
} RunDifference;

/* A figure that is followed across rounds. */
typedef struct Measure {
    Figure figure;
    const char *name;
    unsigned depends_on; /* RunDifference bits */
    double notable;      /* the fraction by which it must move to be pointed out */
} Measure;

extern const Measure measures[4];

/* The RunDifference bits that are known to apply. If the engine or the variants differ, no other bit is set.
 */
unsigned result_differences(const TargetResult *result);

/* Whether there is a result before, both know the figure, and nothing that it depends on differs. */
bool result_compares(const TargetResult *result, const Measure *measure);
bool result_moved(const TargetResult *result, const Measure *measure);

/* Whether the result, which is of that round, has a kind of failure that the round before had not. */
bool failure_is_new(const Round *round, const TargetResult *result, const FailureKind *kind);

/* Whether both samples have a title, and not the same. */
bool failure_is_retitled(const TargetResult *result, const FailureKind *kind);
