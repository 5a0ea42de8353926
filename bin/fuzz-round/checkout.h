/* One commit of a repository, in a directory of its own. */
#pragma once

#include "base/error.h"
#include "round/rounds.h"

typedef struct Commit {
    char name[ROUND_COMMIT_SIZE + 1];
    int64_t time;
} Commit;

/* Replaces directory with a checkout of ref, which must have passed ref_is_valid(), and of its
 * submodules. */
int checkout_make(const char *repository, const char *ref, const char *directory, Commit *ret_commit,
                  Error *error);
