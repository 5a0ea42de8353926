/* Each takes a command that ends with NULL, and returns the exit status. */
#pragma once

#include "process/verdict.h"

int verb_replay(char **argv);

/* Returns only if the command cannot be run. */
int verb_workers(const char *directory, char **argv);
