/* A copy of all the inputs that a minimiser may choose from, in a scratch directory that it is not given. */
#pragma once

#include "base/strv.h"
#include "corpus/store.h"

/* Set the first six, and leave the rest 0. */
typedef struct Snapshot {
    Strv queues;
    Strv seeds;
    const char *except;
    bool without_current;
    int64_t size_limit; /* larger inputs are only counted */
    int signals;        /* once it asks us to stop, the result is -ECANCELED, with no message */

    char *path;
    int64_t inputs;
    int64_t oversized;
    int64_t unreadable;
    int64_t foreign; /* files that snapshot_choose() did not know */
    Strv origins;    /* for each file of a queue, its SHA-1 and then its path; sorted */
} Snapshot;

/* Gathers the queues, the current version and the seeds, each input once and named by its SHA-1. */
int snapshot_take(Snapshot *snapshot, const CorpusStore *store, Error *error);

/* Links each input whose contents are in the directory wanted into the directory to. Returns how many. */
int snapshot_choose(Snapshot *snapshot, const char *wanted, const char *to, Error *error);

void snapshot_done(Snapshot *snapshot);

/* How a queue differs from the chosen inputs. Start it as { 0 }. */
typedef struct Difference {
    Strv surplus; /* its files that are as the snapshot found them and were not chosen; none is hidden */
    Strv missing; /* the chosen inputs that it lacks */
} Difference;

/* chosen is a directory of inputs that are named by their SHA-1. */
int snapshot_compare(const Snapshot *snapshot, const char *queue, const char *chosen, Difference *difference,
                     Error *error);
void difference_done(Difference *difference);
