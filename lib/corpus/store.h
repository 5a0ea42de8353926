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
typedef struct CorpusStore {
    char *home; /* ROOT/corpus/TARGET */
    char *versions;
    char *current;
    char *previous; /* the name of the version that the next one succeeds, or NULL */
    int lock;
    Staging staging;
} CorpusStore;

/* Makes what is missing, waits for the target's other publishers, and removes what killed ones have
 * left. Sets the umask so that what is made from now on is as open as root itself, whoever makes it. */
int corpus_store_open(CorpusStore *store, const char *root, const char *target, Error *error);
void corpus_store_done(CorpusStore *store);

/* Makes an empty directory that lasts until corpus_store_done(). The path is the caller's to free. */
int corpus_store_scratch(const CorpusStore *store, const char *name, char **ret_path, Error *error);

/* Whether path leads into one of the versions. */
bool corpus_store_holds(const CorpusStore *store, const char *path);

/* Moves a scratch directory among the versions, and makes it the current one, all synced. */
int corpus_store_commit(CorpusStore *store, const char *scratch, int64_t *ret_generation, Error *error);

/* After a commit: removes all versions but that one and the one before. */
int corpus_store_retire(const CorpusStore *store, int64_t generation, Error *error);

typedef struct CorpusGrowth {
    int64_t published; /* inputs of the current version */
    int64_t queued;    /* files in the queue */
    int64_t added;     /* those of them that came after that version, and are not its own */
} CorpusGrowth;

/* Reads no input and takes no lock. A directory that is missing counts as empty. */
int corpus_store_growth(const char *root, const char *target, const char *queue, CorpusGrowth *ret_growth,
                        Error *error);
