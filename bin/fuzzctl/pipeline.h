/* What systemd does for a unit, done by hand for one campaign: the same programs on a plain pipe,
 * each started again when it ends too early. */
#pragma once

#include "verbs.h"

/* In the order in which they are started. They end in the opposite one. */
typedef enum Member {
    MEMBER_METRICS,
    MEMBER_BUDGET,
    MEMBER_NOTIFY,
    MEMBER_TRIAGE,
    MEMBER_RECORD,
    MEMBER_LAUNCH,
    MEMBER_COUNT,
} Member;

typedef struct Pipeline {
    Strv argvs[MEMBER_COUNT]; /* empty for one that is not wanted */
    pid_t pids[MEMBER_COUNT];
    int64_t not_before[MEMBER_COUNT];
    int pipe[2];
    int launch_status;
} Pipeline;

/* command is that of a target that no source lists, or empty. */
int pipeline_open(Pipeline *pipeline, const Call *call, const char *instance, const Strv *command);

/* Starts each member that is not running. Returns false once the launcher has ended for good, with
 * launch_status, or a member could not be started. */
bool pipeline_restart_ended(Pipeline *pipeline);

/* Lets the reader finish, and then gives triage and notification until the monotonic deadline, or
 * a signal, to do what is left. Returns false after a signal. */
bool pipeline_finish(Pipeline *pipeline, int signals, int64_t deadline);

/* Lets the reader finish, ends the rest, and waits for all. */
void pipeline_close(Pipeline *pipeline);
