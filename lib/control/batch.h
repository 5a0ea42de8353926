/* Queuing campaigns for several targets at once. */
#pragma once

#include "control/control.h"

/* With neither field set, the target had a live campaign and was left alone. */
typedef struct BatchEntry {
    int64_t id;    /* 0 where none was queued */
    char *refusal; /* why it cannot run */
} BatchEntry;

typedef struct Batch {
    TargetList *targets;
    const Settings *overrides;
    int64_t until;
    bool all;         /* for --all: implies unless_live and keep_going, and slices if they do not all fit */
    bool unless_live; /* leave alone a target that has a live campaign */

    BatchEntry *entries; /* for each target */
    bool sliced;         /* some were given DEFAULT_SLICE */
    bool turns_by_yield; /* they do not all fit, and the policy yield sizes their turns */
} Batch;

/* Queues the campaigns; the caller then calls control_start() for each id. A target that cannot run gets
 * a refusal, and the others are still queued. Fails only if the database does, and then queues nothing. */
int batch_queue(const Control *control, Batch *batch);
void batch_done(Batch *batch);
