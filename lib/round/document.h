/* JSON files of a bounded size. */
#pragma once

#include "base/error.h"
#include "event/json.h"

/* Takes any encoding that base/input.h does, and refuses a duplicate key. The error names no file. */
int document_parse(const char *data, size_t size, json_t **ret_document, Error *error);

/* Returns 0, or a negative errno with an error that names no file. */
typedef int DocumentCheck(const json_t *document, Error *error);

/* Reads a regular file of up to limit bytes, and has check, if given, look at it. */
int document_read(const char *path, size_t limit, DocumentCheck *check, json_t **ret_document, Error *error);

/* Replaces the file, synced and all at once, or leaves it as it was: -EFBIG if it would pass limit. */
int document_write(const char *path, size_t limit, const json_t *document, Error *error);
