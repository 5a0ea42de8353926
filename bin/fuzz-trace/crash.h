/* Gets the stack of a crash that printed none, by running the command again under ptrace. */
#pragma once

#include "traced.h"

/* What the second run needs to know of the first. */
typedef struct FirstRun {
    char **argv;
    off_t input_offset; /* where standard input stood; negative if it cannot be read again */
    int64_t started;    /* monotonic */
} FirstRun;

/* For a command that has ended. Sets out to the block of frames if it crashed, printed no stack, and crashes
 * again. Leaves no process behind, and command->status changed. */
void crash_describe(TracedCommand *command, const FirstRun *first, Buffer *out);
