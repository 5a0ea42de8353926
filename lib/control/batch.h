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
    bool all; /* they keep going after a finding, take turns if they do not fit, and are unless_live */
    bool unless_live;

    BatchEntry *entries; /* for each target */
    bool sliced;         /* some were given DEFAULT_SLICE */
} Batch;

/* One target that cannot run does not keep the others from it. A failure is the database's, and
 * queues nothing. control_start() is then due for each id. */
int batch_queue(const Control *control, Batch *batch);
void batch_done(Batch *batch);
