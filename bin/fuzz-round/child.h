/* Running the programs that do a round's work, so that a signal to stop reaches them. */
#pragma once

#include "base/error.h"
#include "process/spawn.h"
#include "recipe.h"

typedef struct Child {
    const Strv *argv;
    const char *directory; /* NULL for ours */
    const Buffer *in;      /* NULL for no input */
    Buffer *out, *err;     /* take what it prints; with NULL, that goes to our stderr */
} Child;

/* Returns the status, or a negative errno: -ECANCELED once we have been told to stop. */
int child_run(const Child *child, Error *error);

/* The same, where any status but 0 is an error. */
int child_require(const Child *child, Error *error);

/* Runs the project's own commands in turn, for target unless that is NULL. */
int child_run_commands(const Commands *commands, const char *directory, const char *target, Error *error);

/* Waits until a child has ended or a signal has come. Returns whether we have been told to stop.
 * Call child_watch() before starting the children. */
void child_watch(void);
bool child_await(void);

/* Puts directory, if it is not NULL, first in the PATH of every later child. */
void child_prefer_path(const char *directory);
