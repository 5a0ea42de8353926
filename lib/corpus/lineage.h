/* The published versions of one target's corpus:
 *
 *     ROOT/corpus/TARGET/versions/GENERATION/     never changed
 *     ROOT/corpus/TARGET/current                  a link to one of them
 *
 * Whatever is killed and whenever the power fails, current is one whole version. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "state/staging.h"

/* Start it as { 0 }. */
typedef struct Lineage {
    char *home; /* ROOT/corpus/TARGET */
    char *versions;
    char *current;
    char *previous; /* the name of the version that the next one succeeds, or NULL */
    int lock;
    Staging staging;
} Lineage;

/* Makes what is missing, waits for the target's other publishers, and removes what killed ones have
 * left. Sets the umask so that what is made from now on is as open as root itself, whoever makes it. */
int lineage_open(Lineage *lineage, const char *root, const char *target, Error *error);
void lineage_done(Lineage *lineage);

/* Makes an empty directory that lasts until lineage_done(). The path is the caller's to free. */
int lineage_scratch(const Lineage *lineage, const char *name, char **ret_path, Error *error);

/* Whether path leads into one of the versions. */
bool lineage_holds(const Lineage *lineage, const char *path);

/* Moves a scratch directory among the versions, and makes it the current one, all synced. */
int lineage_commit(Lineage *lineage, const char *scratch, int64_t *ret_generation, Error *error);

/* After a commit: removes all versions but that one and the one before. */
int lineage_retire(const Lineage *lineage, int64_t generation, Error *error);

typedef struct Growth {
    int64_t published; /* inputs of the current version */
    int64_t queued;    /* files in the queue */
    int64_t added;     /* those of them that came after that version, and are not its own */
} Growth;

/* Reads no input and takes no lock. A directory that is missing counts as empty. */
int lineage_growth(const char *root, const char *target, const char *queue, Growth *ret_growth, Error *error);
