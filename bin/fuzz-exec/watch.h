#pragma once

#include "runner/runner.h"

/* As those of fuzzwatch(1). */
enum {
    EXIT_INCONCLUSIVE = 75,
    EXIT_HUNG = 124,
    EXIT_CANNOT_RUN = 125,
};

/* Starts a checked replay, and copies its output to stdout until it ends, or has had its budget of
 * scheduled time, or a signal comes. Leaves nothing of it running. Returns our exit status. */
int watch_replay(Run *run, int64_t budget, int signals, Signs *ret_signs);
