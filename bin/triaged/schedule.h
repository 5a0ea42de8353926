/* The scheduler. It never waits for a replay, so it goes on counting duplicates while workers run. */
#pragma once

#include "job.h"
#include "order.h"

typedef struct Task {
    JobKind kind;
    int64_t id;     /* of the crash, the campaign or the example; 0 for no task */
    Urgency yields; /* it gives way to a crash that is more urgent than this */
} Task;

typedef struct Worker {
    Task task;
    pid_t pid;
    int64_t began;
    int complaints; /* its standard error */
    bool dismissed;
} Worker;

/* Names that are passed over until a time. */
typedef struct Skipped {
    Strv names;
    int64_t until;
} Skipped;

typedef struct Scheduler {
    Triage *triage;
    bool once;
    LIST_OF(Worker) workers;
    Skipped subjects; /* the examples and campaigns whose last job told nothing */
    Skipped targets;  /* those that another configuration is running in this state */
    int64_t next_review;
    int64_t next_tidying;
    int64_t examples_rest_until; /* routine crashes get as much time as the last job for an example took */
    char *last_problem;
} Scheduler;

/* schedule.c: returns the exit status. */
int scheduler_run(Triage *triage, bool once);
void skipped_add(Skipped *skipped, const char *name);

/* workers.c */

/* What a task is about, such as "example 3". The caller frees it. */
char *task_subject(Task task);
int worker_start(Scheduler *scheduler, Task task);

/* Clears away those that have ended, and puts off what they could not do. */
int workers_collect(Scheduler *scheduler);

/* Tells one that gives way to that urgency to stop, unless one is stopping already. */
void workers_make_room(Scheduler *scheduler, Urgency urgency);
bool workers_have_subject(const Scheduler *scheduler, const char *subject);
Strv workers_crash_ids(const Scheduler *scheduler);
void workers_end(Scheduler *scheduler);

/* sort.c: reads the engine's report of the crashes that have come, and counts those that it shows to be
 * duplicates. Returns whether more are ready. */
int crashes_sort(Scheduler *scheduler);

/* Removes the report that a fork worker has left of a crash. */
void crash_remove_report(const char *state, const Crash *crash);

/* review.c: finds a campaign or an example that needs a job, if there is one. thorough puts nothing off. */
int review_find_task(Scheduler *scheduler, bool thorough, Task *ret_task);

/* Does what needs no replay: signs reports again, and lets go of removed targets. */
int review_tidy(Scheduler *scheduler);

/* Removes the files that no bug keeps. Returns whether more are left. */
int review_remove_surplus(Db *db);
