/* The scheduler. It never waits for a replay, so it goes on counting duplicates while workers run. */
#pragma once

#include "agenda.h"
#include "job.h"
#include "order.h"

typedef struct TriageTask {
    JobKind kind;
    int64_t id;      /* of the crash, the campaign or the example; 0 for no task */
    Urgency urgency; /* it is interrupted for a crash that is more urgent than this */
} TriageTask;

typedef struct Worker {
    TriageTask task;
    pid_t pid;
    int64_t began;
    int stderr_fd;  /* a file in memory */
    bool preempted; /* we have told it to stop, to make room */
} Worker;

/* Names that are passed over until a time. */
typedef struct Skipped {
    Strv names;
    int64_t until;
} Skipped;

/* How far the database and the builds had come at some time; { 0 } for never. */
typedef struct Moment {
    int64_t generation;
    int64_t rebuilds;
} Moment;

typedef struct Scheduler {
    Triage *triage;
    bool once;
    LIST_OF(Worker) workers;
    Skipped subjects;    /* the examples and campaigns whose last job gave no verdict */
    Skipped targets;     /* those left to another configuration's triaged */
    Moment no_survey_at; /* when no campaign was found to need one */
    Agenda to_review;
    Agenda to_tidy;
    int64_t next_review;
    int64_t next_tidying;
    /* After a job for an example or a campaign, routine crashes get as much time as that job took. */
    int64_t crashes_first_until;
    char *last_problem;
} Scheduler;

/* schedule.c: returns the exit status. */
int scheduler_run(Triage *triage, bool once);
void skipped_add(Skipped *skipped, const char *name);

/* workers.c */

/* What a task is about, such as "example 3". The caller frees it. */
char *task_subject(TriageTask task);
int worker_start(Scheduler *scheduler, TriageTask task);

/* Reaps the workers that have ended, and defers the tasks that they could not do. */
int workers_collect(Scheduler *scheduler);

/* Stops a worker whose task is less urgent than this, unless one is stopping already. */
void workers_make_room(Scheduler *scheduler, Urgency urgency);
bool workers_have_subject(const Scheduler *scheduler, const char *subject);
Strv workers_crash_ids(const Scheduler *scheduler);
void workers_end(Scheduler *scheduler);

/* sort.c: reads the engine's report of each new crash, and counts those that it shows to be duplicates.
 * Returns whether more crashes are ready. */
int crashes_sort(Scheduler *scheduler);

/* Removes the report that a fork worker has left of a crash. */
void crash_remove_report(const char *state, const Crash *crash);

/* review.c: finds a campaign or an example that needs a job, if there is one. With thorough, it does not wait
 * for a batch of work to build up. */
int review_find_task(Scheduler *scheduler, bool thorough, TriageTask *ret_task);

/* tidy.c: does the upkeep that needs no replay. It signs reports again, and waives the examples of removed
 * targets. */
int tidy_examples(Scheduler *scheduler);

/* Removes the files that no bug keeps. Returns whether more are left. */
int tidy_remove_surplus(Db *db);
