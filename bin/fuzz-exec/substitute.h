/* Running another program in a target's place: the user's own build, or that of another commit. */
#pragma once

#include "target/target.h"

/* The target keeps its flags and its environment. A container's target becomes a native one. program is
 * absolute. */
int target_substitute(Target *target, const char *program, Error *error);
