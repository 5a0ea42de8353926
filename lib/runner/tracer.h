/* When an engine runs under fuzz-trace(1): in a replay of single inputs, and in libFuzzer's fork mode. */
#pragma once

#include "runner/runner.h"

/* For the runners, once run->setup is made. Gives the sanitizers their options, and fills run->tracer if
 * the run is to be traced. program and reports are fuzz-trace and CAMPAIGN_REPORTS, as the engine will see
 * them. Returns whether the runner is to make that directory, and let the engine write there. */
bool tracer_set_up(Run *run, const char *program, const char *reports);
