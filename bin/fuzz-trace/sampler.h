/* Traces a hung process, and takes its stacks until it is clear which frames do not return. */
#pragma once

#include "traced.h"

/* Appends those frames to out. Gives up waiting for more to return at the monotonic deadline. Returns 0,
 * -ESRCH if the process has ended by itself, or another negative errno. */
int sampler_run(TracedCommand *command, pid_t pid, int64_t deadline, Buffer *out, Error *error);
