/* A stream of fuzzer output → the figures of each fuzzer in it, and events.
 *
 * The reader does no input or output and reads no clock. Whatever it is fed, its memory is bounded,
 * no counter falls, and where the reads were split changes nothing but the times of unstamped lines. */
#pragma once

#include "lines.h"
#include "lines/prefix.h"
#include "roster.h"

typedef struct LogOptions {
    const char *target; /* borrowed; may be NULL */
    bool marks;         /* the stream is fuzz-launch's */
    bool events;        /* gather events */
    bool recorded;      /* the stream is a file, so the time of reading makes no rate */
} LogOptions;

typedef struct LogReader {
    LogOptions options;
    Roster roster;
    Buffer events; /* JSON lines, for the caller to write and clear after each call */

    Moment now;
    Lines lines;
    Lines docker_streams[2]; /* json-file has stdout and stderr in turn, and long lines in pieces */
    Buffer scratch;
    DateCache dates;
    /* Any prefix may be there until an engine's line shows which are. Then the others are the target's. */
    unsigned prefixes;
    Fuzzer *only; /* the one writer, once it is known that no prefix names any */

    bool marked; /* a mark has come */
    char *marked_target;
} LogReader;

/* The reader must stay where it is. */
void log_reader_init(LogReader *reader, const LogOptions *options);
void log_reader_done(LogReader *reader);

void log_reader_feed(LogReader *reader, const char *data, size_t size, int64_t now);

/* Lets go of what has waited for further lines. It takes two ticks, about half a second apart. */
void log_reader_tick(LogReader *reader);

/* Lets go of everything. A last line without a newline counts only at the true end of the input. */
void log_reader_finish(LogReader *reader, bool end_of_input);
