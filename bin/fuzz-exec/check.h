/* fuzz-exec --check: says of each input of a list whether it fails, in as few runs as it can. */
#pragma once

#include "runner/runner.h"

/* Reads the paths from standard input, and prints a verdict for each, in their order. budget is for one
 * input, or 0 for the target's timeout. Returns our exit status. */
int check_run(Run *run, int64_t budget, int signals);
