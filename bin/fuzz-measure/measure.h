#pragma once

#include "base/splitter.h"
#include "event/json.h"
#include "runner/runner.h"

/* What fuzz-cov has said of one campaign's corpus. */
typedef struct CorpusCoverage {
    json_t *summary;
    json_t *reached; /* NULL without names of functions */
    int64_t total_functions, reached_functions;
    char *message; /* its last line that was not JSON */
} CorpusCoverage;

/* Measures run's target, which is the caller's to describe, on its live corpus. -EINTR if signals,
 * a descriptor, asks us to stop. Why functions are missing goes to run->warnings. */
int measure_run(Run *run, int signals, CorpusCoverage *coverage, Error *error);

void coverage_done(CorpusCoverage *coverage);
