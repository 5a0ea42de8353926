/* Where fuzzlog2prom's results go. An output that fails is reported once, and stops no other. */
#pragma once

#include "options.h"
#include "reader.h"

/* Unchanged metrics are written again after this long, so that an old file means a dead program. */
#define HEARTBEAT (10 * SECOND)

/* A file that is replaced whole. */
typedef struct OutputFile {
    const char *path; /* NULL if not wanted */
    char *contents;   /* as last written */
    int error;        /* of the last write */
} OutputFile;

typedef struct Outputs {
    const Options *options;
    OutputFile metrics, state;
    int stdout_error;
    bool live_line;
    int64_t published; /* monotonic */
} Outputs;

Outputs outputs_new(const Options *options);
void outputs_done(Outputs *outputs);

/* Passes on the bytes of one read under --tee, and the events that the reader has gathered. */
void outputs_pass(Outputs *outputs, LogReader *reader, const char *data, size_t size);

/* Brings the files, the status events and the live line up to date, unless that was done within the
 * last second. now is monotonic. */
void outputs_publish(Outputs *outputs, LogReader *reader, int64_t now);

/* Writes everything for the last time. Returns whether it all arrived. */
bool outputs_finish(Outputs *outputs, LogReader *reader);
