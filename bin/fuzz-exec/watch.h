/* One run of the engine, from its start to its verdict. */
#pragma once

#include "process/verdict.h"
#include "runner/runner.h"

typedef struct WatchOptions {
    int64_t budget; /* of scheduled time, from the end of the engine's start-up if it tells of that */
    int signals;
    bool silent; /* print nothing */

    /* If set, gets each line, and says whether another input begins there. The budget is then for each. */
    bool (*begins_input)(void *context, const char *line);
    void *context;
} WatchOptions;

typedef struct WatchResult {
    RunVerdict verdict;
    Signs signs;
    int64_t scheduled;     /* how much of the budget it has used */
    bool called_hung;      /* by fuzz-triage, whatever our own budget */
    int killed_with;       /* the status with which it seems to have been ended from outside, or 0 */
    int64_t longest_stall; /* for which the host has given it less than a twentieth of a core */
} WatchResult;

/* Starts a checked run, and copies its output to stdout until it ends, or has had its budget, or a
 * signal comes. Leaves nothing of it running. */
WatchResult watch_run(Run *run, WatchOptions watching);

/* Under fuzz-triage, whose own budget may be the first to run out: makes SIGWINCH call a run hung, as it
 * does for fuzz-trace. */
void watch_accept_hung_signal(void);

/* For work that nobody tries again, as triage would: from now on a run goes on however little CPU it gets,
 * and is never inconclusive for that. */
void watch_outwait_starvation(void);
