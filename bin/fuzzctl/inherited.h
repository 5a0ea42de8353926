/* A fuzzer that is run in the foreground gets the variables of the user's shell. A later replay, from another
 * shell, needs them too. */
#pragma once

#include "base/strv.h"

/* Adds to env those of our own variables that the program may read, that are no secret, and that given lacks.
 */
void inherited_variables(const char *program, const Strv *given, Strv *env);

/* Whether it describes the login, such as HOME, or is ours. */
bool variable_is_of_session(const char *name);
