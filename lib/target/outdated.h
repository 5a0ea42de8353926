/* A variant is out of date if fuzz-update(1) has built another variant of its target from a later commit. It
 * would report bugs that are fixed, and miss those that are new. */
#pragma once

#include "target/target.h"

/* Gives a problem to each of a target's variants that is out of date. */
void outdated_mark(const char *state, Target *variants, size_t count);
