/* A stream of fuzzer output → the figures of each fuzzer in it, and events.
 *
 * The reader does no input or output and reads no clock. Whatever it is fed, its memory is bounded,
 * no counter falls, and where the reads were split changes nothing but the times of unstamped lines. */
#pragma once

#include "fuzzer-set.h"
#include "line-buffer.h"
#include "lines/prefix.h"

typedef struct LogOptions {
    const char *target; /* borrowed; may be NULL */
    bool marks;         /* the stream is fuzz-launch's */
    bool events;        /* gather events */
    bool recorded;      /* the stream is a file, so the time of reading makes no rate */
} LogOptions;

typedef struct LogReader {
    LogOptions options;
    FuzzerSet fuzzers;
    Buffer events; /* JSON lines, for the caller to write and clear after each call */

    Moment now;
    LineBuffer lines;
    LineBuffer docker_streams[2]; /* json-file has stdout and stderr interleaved, and long lines in pieces */
    Buffer scratch;
    DateCache dates;
    /* The kinds of prefix to strip: all, until an engine's line shows which the stream has. From then on,
     * text that looks like another kind is the target's own output. */
    unsigned prefixes;
    Fuzzer *only; /* the one fuzzer, once it is known that no prefix names any */

    bool marked; /* a mark has come */
    char *marked_target;
} LogReader;

/* The reader must stay where it is. */
void log_reader_init(LogReader *reader, const LogOptions *options);
void log_reader_done(LogReader *reader);

void log_reader_feed(LogReader *reader, const char *data, size_t size, int64_t now);

/* Passes on what was held back for further lines. That takes two calls, about half a second apart. */
void log_reader_tick(LogReader *reader);

/* Passes on all that was held back. A last line without a newline counts only if end_of_input is set. */
void log_reader_finish(LogReader *reader, bool end_of_input);
