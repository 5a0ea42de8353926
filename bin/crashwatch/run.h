#pragma once

#include <stdint.h>

#include "base/strv.h"

typedef struct Options {
    bool once;
    bool new_only;
    int64_t rescan; /* the time between scans */
    Strv directories;
} Options;

/* Writes events to stdout until it is done, is told to stop, or cannot. Returns the exit status. */
int crashwatch_run(const Options *options);
