/* Commands that the user gives in an option, such as a minimiser. They run a target, so they may never end by
 * themselves. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/strv.h"

/* Splits the value of an option into words. Returns CLI_CONTINUE or the exit status. */
int command_parse(const char *option, const char *text, Strv *words);

/* Runs it to its end, and leaves no process behind. If it fails, the end of its output is logged. Returns 0,
 * -ECANCELED if a signal has asked us to stop, or another negative errno. */
int command_run(const Strv *argv, int64_t timeout, int signals, Error *error);
