/* One measurement of one target, from its inputs to its kept report. */
#pragma once

#include "base/buffer.h"
#include "db/campaign.h"
#include "target/target.h"

typedef struct Task {
    const Config *config;
    const Target *target;
    const Campaign *campaign; /* its id is 0 for a target that has had none */
    int64_t first_run;        /* when the target's first campaign began, or ABSENT */
    int signals;
    bool keeps_report;
    bool if_changed; /* do nothing if the kept report is of this build and these inputs */
    bool is_quiet;   /* the report's notes are not to be printed */
} Task;

/* Appends the campaign's events, if it has one and has been measured. So it may do that and still fail to
 * keep the report. -EINTR if we are asked to stop. */
int task_run(const Task *task, Buffer *events, Error *error);
