/* Says where the command hangs. */
#pragma once

#include "traced.h"

/* Sets out to the block of frames, or to one line that says why there is none. Adds nothing if the command
 * has ended by itself meanwhile. */
void hang_describe(TracedCommand *command, Buffer *out);
