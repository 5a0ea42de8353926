#pragma once

#include "pool.h"

/* Submits the file at path, or each file below it. One that cannot be read is reported and counted
 * as failed. It holds no list of names, so a corpus of any size takes the same memory. */
int walk_corpus(Pool *pool, const char *path, Error *error);

/* About how many it would submit. */
int64_t walk_count(const char *path);
