/* Reads the inputs that files, directories and archives hold. None of them is trusted. */
#pragma once

#include "base/error.h"
#include "base/quantity.h"

typedef struct InputLimits {
    int64_t size;  /* of one input, which is held in memory */
    int64_t total; /* of all, unpacked */
    int64_t count; /* of inputs, and of an archive's other members */
} InputLimits;

/* Far beyond any useful corpus; they are there to stop a wrong path or an archive bomb. */
#define INPUT_LIMITS ((InputLimits){ .size = 64 * MIB, .total = 4 * GIB, .count = 1000000 })

/* Set the first four, and leave the rest 0. */
typedef struct InputReader {
    InputLimits limits;
    /* Borrows data. A negative errno ends the reading. */
    int (*take)(void *context, const void *data, size_t size, Error *error);
    void *context;
    bool wary; /* an archive's link, special file, absolute path or ".." is an error */
    int64_t total;
    int64_t count;
    const char *place;  /* during take(): the file's path, or a description of the archive's member */
    int64_t oversized;  /* what FLAT_LENIENT has passed over */
    int64_t unreadable; /* likewise */
} InputReader;

/* Hands each input at path to reader->take. path, which may be a symbolic link, is one of:
 * - a directory: each regular file below it, outside hidden directories. No link is followed, and
 *   no archive is unpacked, since it may be just what the target reads;
 * - an archive, by its suffix: each regular member. Members' names serve only in messages;
 * - any other regular file.
 * The limits hold over all calls with one reader. Returns 0, -EFBIG past a limit, or another
 * negative errno. */
int inputs_read(InputReader *reader, const char *path, Error *error);

typedef enum FlatRule {
    FLAT_STRICT,  /* anything but a regular file within the limit is an error */
    FLAT_LENIENT, /* it is passed over: an engine may be at work there */
} FlatRule;

/* The same for the files of one directory, without descending. Whatever its writer does meanwhile,
 * nothing outside it is read. */
int inputs_read_flat(InputReader *reader, const char *path, FlatRule rule, Error *error);
