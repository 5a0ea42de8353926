/* What may be said about a result and the one before it. */
#pragma once

#include "history.h"

/* Ways in which two runs differ, as bits. */
typedef enum Difference {
    DIFFERENT_ENGINE = 1 << 0,
    DIFFERENT_DURATION = 1 << 1,
    DIFFERENT_MAP = 1 << 2,
} Difference;

/* A figure that is followed across rounds. */
typedef struct Measure {
    Figure figure;
    const char *name;
    unsigned depends_on; /* Differences */
    double notable;      /* the share by which it must move to be pointed out */
} Measure;

extern const Measure measures[4];

/* The Differences that are known. Another engine is the only one then. */
unsigned result_differences(const Result *result);

/* Whether there is a result before, both know the figure, and nothing that it depends on differs. */
bool result_compares(const Result *result, const Measure *measure);
bool result_moved(const Result *result, const Measure *measure);

/* Whether the result, which is of that round, has a kind of failure that the round before had not. */
bool failure_is_new(const Round *round, const Result *result, const FailureKind *kind);

/* Whether both samples have a title, and not the same. */
bool failure_is_retitled(const Result *result, const FailureKind *kind);
