/* The processes that run inputs, all traced by this one thread. */
#pragma once

#include "options.h"
#include "store.h"
#include "tracee.h"

typedef struct Input {
    char *name; /* NULL for no input */
    char sha256[SHA256_HEX_SIZE + 1];
    Buffer data;
} Input;

/* Set the first four, and leave the rest 0. */
typedef struct Pool {
    const Options *options;
    const Harness *harness;
    Store *store;
    int64_t expected; /* about how many inputs are still to come */

    struct Worker *workers;
    size_t size;
    ImageCache images;
    bool begun;
    bool strays; /* as in Tracee, of any process so far */
    unsigned ticks;
    int64_t measured, known, failed;
} Pool;

/* Each function fails with -EINTR once a signal asks us to stop. */

/* Starts the first processes, and makes the store ready for their build. */
int pool_open(Pool *pool, Error *error);

/* Takes the input over, and returns once it is on its way or has turned out to be known. */
int pool_submit(Pool *pool, Input *input, Error *error);

/* Waits for all that have been submitted. */
int pool_drain(Pool *pool, Error *error);

void pool_done(Pool *pool);
void input_done(Input *input);
