/* A replay of one input under gdb. */
#pragma once

#include "runner/runner.h"

/* Puts run->tool, which is gdb with its options, right before the target's own program in the command. */
void debugger_put_in(Run *run);
