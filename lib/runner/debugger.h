/* A replay of one input under gdb. */
#pragma once

#include "runner/runner.h"

/* Puts run->tool, which is gdb with its options, right before the target's own program in the command. */
void debugger_put_in(Run *run);

/* gdb does not start without the library of the Python in it. This copies that, and gdb's own scripts, to
 * directory, which a container knows as seen_as and as its PYTHONHOME. It adds options to run->tool. */
int debugger_bundle_python(Run *run, const char *gdb, const char *directory, const char *seen_as,
                           Error *error);
