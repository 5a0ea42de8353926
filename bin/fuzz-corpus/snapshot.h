/* All that a minimiser may choose from, in a scratch directory that it is not shown. */
#pragma once

#include "publisher.h"

/* Set the first three, and leave the rest 0. */
typedef struct Snapshot {
    Strv queues;
    Strv seeds;
    const char *except;

    char *path;
    int64_t inputs;
    int64_t oversized;
    int64_t unreadable;
    Strv origins; /* for each file of a queue, its SHA-1 and then its path; sorted */
} Snapshot;

/* Gathers the queues, the current version and the seeds, each input once and named by its SHA-1. */
int snapshot_take(Snapshot *snapshot, const Publisher *publisher, Error *error);

/* Links each input whose contents are in the directory wanted into the directory to. Returns how many. */
int snapshot_choose(const Snapshot *snapshot, const Publisher *publisher, const char *wanted, const char *to,
                    Error *error);

/* Removes from the queues the files that are as the snapshot found them, and are not in the current
 * version. Counts them even if it fails. */
int snapshot_prune(const Snapshot *snapshot, const Publisher *publisher, int64_t *ret_count, Error *error);

void snapshot_done(Snapshot *snapshot);
