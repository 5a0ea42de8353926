/* What a reader must know to go on where another stopped, as JSON. */
#pragma once

#include "base/error.h"
#include "reader.h"

/* FUZZERS_MAX fuzzers with KNOWN_RUNS_MAX runs each take less. */
enum {
    LOG_STATE_SIZE_MAX = 4 * 1024 * 1024
};

char *log_state_save(const LogReader *reader);

/* Restores a reader that has not been fed yet. Returns 0, or -EINVAL with the reader as it was. */
int log_state_load(LogReader *reader, const char *data, size_t size, Error *error);
