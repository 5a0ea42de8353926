/* What the three parts of libFuzzer's parser share: libfuzzer.c follows runs, libfuzzer-status.c
 * reads the fields of a status line, and libfuzzer-report.c follows failures. */
#pragma once

#include "engine.h"
#include "totals.h"

/* Under -fork, the parent prints the whole log of a child that failed. */
typedef enum Nesting {
    NESTING_NONE,
    NESTING_ANNOUNCED,
    NESTING_STARTED, /* the child's banner has passed */
} Nesting;

/* A status line whose count has jumped or fallen. The target may have printed it, so it is held back. */
typedef struct PendingStatus {
    bool held;
    bool credible; /* good enough if nothing contradicts it */
    bool aged;     /* it has been held for a tick */
    StatusLine status;
} PendingStatus;

/* Start it as { 0 }. */
typedef struct LibFuzzerLog {
    int64_t last, before_last; /* the counts on the last two status lines that were accepted */
    int64_t seed;
    bool announced; /* there has been one sign of a new run; it takes two */
    bool forked;
    bool merged;           /* in fork mode: it has said how many seeds it keeps, and given no status yet */
    int64_t seeds_kept;    /* that number */
    bool cov_counts_edges; /* in fork mode: there is proof that "cov:" counts nothing else */
    bool dump_follows;     /* the next line spells the failing input */
    Nesting nesting;
    PendingStatus pending;

    /* The newest of a series of ordinary status lines. Each replaces the figures of the one before, so for
     * speed only the last has its fields parsed. */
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
LibFuzzerExtras libfuzzer_read_fields(Span fields, StatusLine *status);

LineRole libfuzzer_read_report(Fuzzer *fuzzer, const LogLine *line);
