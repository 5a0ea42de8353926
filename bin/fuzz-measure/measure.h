#pragma once

#include "coverage/report.h"
#include "material.h"

/* What fuzz-cov has said of one target's corpus. */
typedef struct CorpusCoverage {
    json_t *totals;
    CoverageReport report; /* not open if none could be made */
    char *message;         /* its last line that was not JSON */
} CorpusCoverage;

/* Measures run's target, which is the caller's to describe, on the material. -EINTR if signals, a descriptor,
 * asks us to stop. Why there is no report goes to run->warnings. */
int measure_run(Run *run, Material *material, int signals, CorpusCoverage *coverage, Error *error);

void coverage_done(CorpusCoverage *coverage);
