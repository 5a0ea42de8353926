/* The figures of one fuzzer, across its runs.
 *
 * An engine counts from zero in each run, and a log may be read twice. So a counter is what earlier
 * runs reached plus the highest count of this one, and what is shown is the highest that this sum
 * has ever been. When the start of a known run is read again, the sum goes back to what it was then,
 * so nothing is counted twice. */
#pragma once

#include "event/event.h"
#include "rate.h"

/* The counters are one for each Kind of failure, and this. */
enum {
    COUNTER_EXECUTIONS = KIND_COUNT,
    COUNTER_COUNT,
};

typedef enum Gauge {
    GAUGE_RATE, /* in RATE_UNIT */
    GAUGE_EDGES,
    GAUGE_FEATURES,
    GAUGE_CORPUS_INPUTS,
    GAUGE_CORPUS_BYTES,
    GAUGE_PEAK_RSS,
    GAUGE_LAST_STATUS, /* a time */
    GAUGE_LAST_FIND,   /* a time */
    GAUGE_COUNT,
} Gauge;

/* What is shown. Executions and each gauge are ABSENT until known. */
typedef struct Figures {
    int64_t counters[COUNTER_COUNT];
    int64_t gauges[GAUGE_COUNT];
} Figures;

typedef struct KnownRun {
    int64_t identity;
    int64_t before[COUNTER_COUNT];
} KnownRun;

enum {
    KNOWN_RUNS_MAX = 32
};

typedef struct Totals {
    Figures shown;
    bool edges_uncounted;           /* as on the last status line that told of the corpus */
    int64_t before[COUNTER_COUNT];  /* the sums of the earlier runs */
    KnownRun known[KNOWN_RUNS_MAX]; /* the first run, and the latest ones */
    size_t known_count;

    /* Of this run. */
    int64_t run[COUNTER_COUNT];
    int64_t identity, progress, uptime; /* or ABSENT */
    int64_t lines;
    Rate rate;
    bool is_foreign;   /* it is of another variant than the counts of the corpus that are shown */
    bool is_trial;     /* of a lever, which changes what the engine counts as a feature and keeps */
    bool is_reloading; /* it has not yet got through the corpus, of which an earlier run has told */
} Totals;

/* What one status line says. Each number may be ABSENT. */
typedef struct StatusLine {
    Moment moment;
    int64_t executions; /* of this run */
    int64_t gauges[GAUGE_COUNT];
    int64_t progress;     /* a number that rises with each find */
    int64_t uptime;       /* by the engine's clock, in whole seconds; times a line that has no stamp */
    int64_t window;       /* the shortest span over which these counts make a rate */
    int64_t lines;        /* how many status lines this one stands for */
    bool found;           /* the line itself reports a find */
    bool whole;           /* the gauges that it leaves out are no longer known */
    bool edges_uncounted; /* what it gives for edges may count something else, and is not shown */
} StatusLine;

StatusLine status_line_new(Moment moment);

void totals_init(Totals *totals);
void totals_add_status(Totals *totals, const StatusLine *status);

/* Makes the counts of the corpus unknown: its edges, features, inputs and bytes. */
void totals_forget_corpus(Totals *totals);

/* Notes that this run's counter has reached count. Returns by how much that raised what is shown. */
int64_t totals_reach(Totals *totals, size_t counter, int64_t count);

/* Notes that earlier runs made at least that many executions. */
void totals_assume_before(Totals *totals, int64_t executions);

void totals_restart(Totals *totals);

/* Restarts if the engine's clock has gone back to its first minute. */
void totals_restart_if_young(Totals *totals, int64_t uptime);

/* Gives this run an identity, unless it has one: a hash of salt and of an early line that no other run
 * would print. */
void totals_identify(Totals *totals, const LogLine *line, int64_t salt);
