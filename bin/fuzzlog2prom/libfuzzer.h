/* What the three parts of libFuzzer's parser share: libfuzzer.c follows runs, libfuzzer-status.c
 * reads the fields of a status line, and libfuzzer-report.c follows failures. */
#pragma once

#include "engine.h"
#include "tally.h"

/* Under -fork, the parent prints the whole log of a child that failed. */
typedef enum Nesting {
    NESTING_NONE,
    NESTING_ANNOUNCED,
    NESTING_STARTED, /* the child's banner has passed */
} Nesting;

/* A count that has leapt or fallen, and may be the target's imitation. */
typedef struct Doubt {
    bool held;
    bool credible; /* good enough if nothing contradicts it */
    bool aged;
    Status status;
} Doubt;

/* Start it as { 0 }. */
typedef struct LibFuzzerLog {
    int64_t last, before_last; /* the counts on the last two status lines that were believed */
    int64_t seed;
    bool announced; /* there has been one sign of a new run; it takes two */
    bool forked;
    bool dump_follows; /* the next line spells the failing input */
    Nesting nesting;
    Doubt doubt;

    /* The newest of a series of plain status lines. Only its fields matter, so they wait. */
    struct {
        int64_t lines;
        Span fields;
        Moment moment;
        bool found;
    } newest;
} LibFuzzerLog;

/* The numbers on a status line that Status has no place for. Each may be ABSENT. */
typedef struct LibFuzzerExtras {
    int64_t mean_speed;
    int64_t job;
    int64_t ooms, timeouts, crashes;
} LibFuzzerExtras;

/* Whether text starts with the key of a field. */
bool libfuzzer_is_field(Span text);

/* Reads "cov: 5 ft: 7 ..." by key, up to where the mutations and their dictionary words begin. */
LibFuzzerExtras libfuzzer_read_fields(Span fields, Status *status);

LineRole libfuzzer_read_report(Fuzzer *fuzzer, const Line *line);
