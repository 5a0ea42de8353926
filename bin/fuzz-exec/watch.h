#pragma once

#include "runner/runner.h"

/* As those of fuzzwatch(1). */
enum {
    EXIT_INCONCLUSIVE = 75,
    EXIT_HUNG = 124,
    EXIT_CANNOT_RUN = 125,
};

/* Copies the output of a started replay to stdout until it ends, or has had its budget of
 * scheduled time, or a signal comes. Returns our exit status. */
int watch_replay(const Runner *runner, Run *run, int64_t budget, int signals);
