#pragma once

#include "runner/runner.h"

/* A shell command that does what a checked replay of one input would, with no fuzzpipe and no
 * confinement, on the file "input" in the current directory. It is meant for strangers, so it
 * gives the value of no variable that could be a secret. */
char *plain_command(const Run *run);
