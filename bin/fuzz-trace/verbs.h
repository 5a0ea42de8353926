/* Each takes a command that ends with NULL, and returns the exit status. */
#pragma once

/* As timeout(1) has them. */
enum {
    EXIT_HUNG = 124,
    EXIT_OUR_FAILURE = 125,
    EXIT_NOT_EXECUTABLE = 126,
    EXIT_NOT_FOUND = 127,
};

int verb_replay(char **argv);

/* Returns only if the command cannot be run. */
int verb_workers(const char *directory, char **argv);
