/* A running engine, as attempt.c follows it and ending.c ends it. */
#pragma once

#include "base/splitter.h"
#include "launch.h"
#include "logfile.h"

/* How long an engine may take to give a sign of life before we call it running anyway. */
#define START_TIMEOUT (10 * SECOND)
#define NEVER INT64_MAX

typedef struct Watch {
    Launch *launch;
    Result *result;
    LogFile log;
    Splitter lines;
    Progress progress;
    Transcript transcript;
    size_t modules_recorded; /* SIZE_MAX until a list has been stored */

    /* By the monotonic clock. */
    int64_t began;
    int64_t next_tick;
    int64_t next_read;
    int64_t counted_until;
    int64_t reported_at; /* the last status line */
    int64_t worked_at;   /* when its CPU time last grew */
    int64_t yield_asked_at;
    int64_t reload_asked_at;
    int64_t kill_at;

    size_t bytes_since_tick;
    int64_t cpu_seen;
    int64_t cpu_counted;
    int64_t outlived_counted;
    bool terminated;
    bool terminated_alive;
    bool failing; /* the last write has failed, and we have warned of it */
    Reason halt;  /* why the engine must end, although the database cannot say so */
} Watch;

/* Measures the engine, and adds what it has used since the last call to its campaign. */
void watch_account(Watch *watch);

/* When the policy wants the attempt to end, by the monotonic clock; or NEVER. */
int64_t ending_switch_time(const Watch *watch);

/* Sends the engine the signal that is due, if any, and notes in the result why. */
void ending_signal_if_due(Watch *watch);
