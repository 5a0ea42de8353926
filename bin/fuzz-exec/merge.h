/* A merge that accounts for every input: each is kept, adds no coverage, or fails. */
#pragma once

#include "runner/runner.h"

/* Directories of the caller's. */
typedef struct Merge {
    const char *into;
    const char *base;     /* inputs whose coverage is had already; may be NULL */
    const char *failures; /* may be NULL */
} Merge;

/* Runs the engine as often as it takes on the run's inputs, each time with the budget, or if that is
 * 0 with one that fits. Returns our exit status. */
int merge_run(const Merge *merge, Run *run, int64_t budget, int signals);

/* The runner's check(), tried a few times: a probe of the sandbox, or a question to Docker, may time out on a
 * slow host. */
int merge_prepare_run(Run *run, Error *error);
