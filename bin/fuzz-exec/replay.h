/* A run whose verdict is about the input. Where the engine does not tell when it has started, a run on an
 * empty input shows what is not the input's doing. */
#pragma once

#include "watch.h"

/* As watch_run(). */
Watched replay_run(Run *run, int64_t budget, int signals);
