/* The minimiser and the replay: commands that run a target, and so are not trusted to end. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/strv.h"

/* Splits the value of an option into words. Returns CLI_CONTINUE or the exit status. */
int command_parse(const char *option, const char *text, Strv *words);

/* Runs it to its end, and leaves no process behind. Its output is shown only if it fails, and then
 * only the end. Returns 0, -ECANCELED if signals has asked us to stop, or another negative errno. */
int command_run(const Strv *argv, int64_t timeout, int signals, Error *error);
