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
    ROUND_REF_MAX = 256,
    ROUND_COMMIT_SIZE = 40,
    ROUNDS_SIZE_MAX = 32 * 1024 * 1024,
};

/* Reads and checks the file. The caller owns the document, whose "rounds" may be empty.
 * -ENOENT if there is no such file. Every error names the file, and the place in it. */
int rounds_read(const char *path, json_t **ret_document, Error *error);

/* The check alone. Its error names no file. */
int rounds_check(const json_t *document, Error *error);
