/* Scratch directories in the state directory, where a Docker daemon is known to find them. Each
 * is locked by its user, so that one whose user was killed can be told and removed. */
#pragma once

#include <stdbool.h>

typedef struct Staging {
    char *path;
    int lock;
} Staging;

/* Its name is prefix and some letters. Who may not write the state directory gets one in $TMPDIR. */
int staging_open(const char *state, const char *prefix, Staging *ret_staging);
void staging_done(Staging *staging);

bool staging_is_in_use(const char *state, const char *name);
void staging_sweep(const char *state);
