/* When an engine runs under fuzz-trace(1): in a replay of single inputs, and in libFuzzer's fork mode. */
#pragma once

#include "runner/runner.h"

/* Paths as the engine will see them. */
typedef struct TracerPaths {
    const char *program;     /* fuzz-trace */
    const char *line_buffer; /* the library that makes fork workers write each line at once */
    const char *reports;     /* CAMPAIGN_REPORTS */
} TracerPaths;

/* Where the first two are on this host. The caller frees the result. */
char *tracer_program(void);
char *tracer_line_buffer(void);

/* For the runners, once run->setup is made. Gives the sanitizers their options, and fills run->tracer if
 * the run is to be traced. Returns whether the runner is to make the directory for reports, and let the
 * engine write there. */
bool tracer_set_up(Run *run, const TracerPaths *paths);
