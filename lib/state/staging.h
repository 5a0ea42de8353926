/* Scratch directories in the state directory, where a Docker daemon can reach them. The process that uses
 * one holds a lock on it, so staging_sweep() can remove those of processes that were killed. */
#pragma once

#include <stdbool.h>

typedef struct Staging {
    char *path;
    int lock;
} Staging;

/* Creates STATE/staging/PREFIX-XXXXXX. */
int staging_open(const char *state, const char *prefix, Staging *ret_staging);

/* The same, for a command that also works when the state directory is missing or cannot be written. The
 * directory is then in $TMPDIR, where no sweep looks. */
int staging_open_as_reader(const char *state, const char *prefix, Staging *ret_staging);
void staging_done(Staging *staging);

bool staging_is_in_use(const char *state, const char *name);
void staging_sweep(const char *state);
