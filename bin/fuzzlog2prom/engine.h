/* The engines whose output can be read. To add one, write its parser, give it a row in engine.c,
 * and record a log in tests/data/logs. */
#pragma once

#include "lines/line.h"

typedef struct Fuzzer Fuzzer;

typedef enum LineRole {
    LINE_FOREIGN,  /* not this engine's: perhaps the target's */
    LINE_REPORT,   /* this engine's, and part of a failure's report */
    LINE_PROGRESS, /* this engine's, and a sign that any report is over */
} LineRole;

/* Why a parser is asked to pass on what it has held back. */
typedef enum Flush {
    FLUSH_READ, /* the buffer of this read is about to be reused */
    FLUSH_TICK, /* time has passed */
    FLUSH_END,  /* no more of this run will come */
} Flush;

typedef struct LogEngine {
    const char *name;
    LineRole (*read)(Fuzzer *fuzzer, const LogLine *line);
    void (*flush)(Fuzzer *fuzzer, Flush why); /* may be NULL */
    const char *advice;                       /* printed if no status line comes; may be NULL */
} LogEngine;

/* Ends with a row that has no name. */
extern const LogEngine log_engines[];

const LogEngine *log_engine_find(const char *name); /* takes NULL */

LineRole libfuzzer_log_read(Fuzzer *fuzzer, const LogLine *line);
void libfuzzer_log_flush(Fuzzer *fuzzer, Flush why);
LineRole aflpp_log_read(Fuzzer *fuzzer, const LogLine *line);
LineRole go_log_read(Fuzzer *fuzzer, const LogLine *line);
LineRole honggfuzz_log_read(Fuzzer *fuzzer, const LogLine *line);
LineRole libafl_log_read(Fuzzer *fuzzer, const LogLine *line);
