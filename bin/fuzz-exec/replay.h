/* A run whose verdict is about the input, and not about the target's start-up or the host. A doubtful result
 * is checked by a second run, on an empty input or on the same. */
#pragma once

#include "watch.h"

/* As watch_run(). */
WatchResult replay_run(Run *run, int64_t budget, int signals);
