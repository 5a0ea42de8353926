/* One fuzzer in a stream: which engine it is, and what its lines have said so far. */
#pragma once

#include "engine.h"
#include "failure.h"
#include "libfuzzer.h"
#include "stats.h"
#include "totals.h"

/* What each parser keeps from line to line. */
typedef struct ParserState {
    LibFuzzerLog libfuzzer;
    StatsLog stats;
    int64_t honggfuzz_edges; /* the sum of those that its lines called new */
    bool honggfuzz_screen;
} ParserState;

struct Fuzzer {
    char *key; /* Prefixes.key: the prefix that marks its lines */
    size_t key_size;
    char *name;         /* unique in the stream; NULL if key is empty */
    EventOrigin origin; /* borrows its target */
    Buffer *events;     /* borrowed; NULL if nobody wants events */

    const LogEngine *engine; /* NULL until a parser has recognised a line */
    bool engine_is_certain;  /* no other parser is tried any more */
    ParserState parser;
    Totals totals;
    int64_t unparsed; /* lines that were neither the engine's nor in a report */
    Figures sent;     /* in the last status event */

    /* For a campaign whose target has variants; see marks.c. */
    char *coverage_variant; /* the one whose counts of the corpus are shown; or NULL */
    bool secondary;         /* of the present attempt */

    LogFailure failure;
    int64_t failure_time;
    bool rereading; /* timestamps have gone back to before failure_time */
};

Fuzzer *fuzzer_new(Span key, Buffer *events);
void fuzzer_free(Fuzzer *fuzzer);

/* Returns whether the line was an engine's. */
bool fuzzer_read(Fuzzer *fuzzer, const LogLine *line);
void fuzzer_flush(Fuzzer *fuzzer, Flush why);

/* Ends the run. The next one may be of another engine. */
void fuzzer_restart(Fuzzer *fuzzer);

/* Adds a line to the events, if they are wanted, and takes event. */
void fuzzer_send(Fuzzer *fuzzer, json_t *event);

/* For parsers: counts a failure, whose report starts with line and context_size bytes before it. */
void fuzzer_open_failure(Fuzzer *fuzzer, const LogLine *line, Kind kind, size_t context_size);

/* For parsers: the engine's own count of such failures in this run, which may be ABSENT. Those that
 * no report has shown are counted, with line as their report. */
void fuzzer_count_failures(Fuzzer *fuzzer, const LogLine *line, Kind kind, int64_t count);
