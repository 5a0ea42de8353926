/* The variables that make a target's runtime report its failures. Each function changes an environment.
 *
 * A sanitizer takes the last value of an option, so ours go before the user's own. */
#pragma once

#include "base/strv.h"

/* Every sanitizer stops at its first report, and prints a stack. */
void sanitizers_halt(Strv *env);

/* The same, and Rust prints its stack too, which would slow a fuzzer down. */
void sanitizers_halt_replay(Strv *env);

/* The next two take options that all sanitizers accept, such as "detect_leaks=0:symbolize=0". A build with
 * two sanitizers reads those from both variables, so a default is left out if any variable has that option
 * already. */
void sanitizers_default(Strv *env, const char *options);
void sanitizers_force(Strv *env, const char *options);

/* Adds to one variable, before or after what it has. */
void sanitizer_prepend(Strv *env, const char *variable, const char *options);
void sanitizer_append(Strv *env, const char *variable, const char *options);

/* The first variable that tells its sanitizer to go on after a report, or NULL. */
const char *sanitizer_going_on(const Strv *env);

/* Whether the functions above may set that variable. */
bool sanitizers_use(const char *variable);
