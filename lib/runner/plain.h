/* A shell command that does what a checked replay of one input would, with no fuzzpipe and no
 * confinement, on the file "input" in the current directory. It goes into bug reports, so it
 * gives the value of no variable that could be a secret. The caller frees it. */
#pragma once

#include "runner/runner.h"

char *plain_native_command(const Run *run);
char *plain_container_command(const Run *run);
