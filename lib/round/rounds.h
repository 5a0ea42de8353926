/* The file of finished rounds, as fuzzpipe-rounds(5) defines it.
 *
 * A document stays a JSON tree. Once it has passed the reader, whatever that page requires is there
 * and of its type, so event/json.h reads it with no further check: a null is NULL or ABSENT. */
#pragma once

#include "base/error.h"
#include "event/json.h"

enum {
    ROUND_SCHEMA_VERSION = 1,
    ROUND_TARGETS_MAX = 4096,
    ROUND_SECONDS_MAX = 366 * 24 * 60 * 60,
    ROUND_REF_MAX = 256,
    ROUND_COMMIT_SIZE = 40,
    ROUND_FILE_SIZE_MAX = 4 * 1024 * 1024, /* of a plan, and of a result */
    ROUND_SAMPLE_SIZE_MAX = 1024 * 1024,
    ROUNDS_SIZE_MAX = 32 * 1024 * 1024,
};

/* Reads and checks the file. The caller owns the document, whose "rounds" may be empty.
 * -ENOENT if there is no such file. Every error names the file, and the place in it. */
int rounds_read(const char *path, json_t **ret_document, Error *error);

/* Check a parsed document, or one round of it. Their errors name no file. */
int rounds_check(const json_t *document, Error *error);
int round_check(const json_t *round, Error *error);

/* A document that has only its schema_version: the start of each of the files. */
json_t *round_document_new(void);

/* Inserts round into the list, which is sorted newest first, and removes any other with its project and id.
 * Only the newest keep rounds of that project stay. Returns whether round is among them. */
bool rounds_add(json_t *rounds, json_t *round, int64_t keep);
