/* Who runs next. plan_make() decides that, and looks at nothing but its arguments. Its jobs come from
 * policy/standing.h, which computes the tickets and shares by which they rank. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Resources {
    int64_t millicores;
    int64_t memory;
} Resources;

typedef enum JobState {
    JOB_WAITING,
    JOB_HOLDING, /* it has a reservation */
    JOB_LEAVING, /* it has one, and has been asked to give it up */
    JOB_PINNED,  /* it has one, and is paused, so it is never asked to yield */
} JobState;

typedef struct Job {
    int64_t id; /* the order of arrival */
    Resources needs;
    int64_t priority;
    int64_t ticket; /* orders the moments at which jobs were last queued or admitted */
    JobState state;

    /* policy/standing.h explains turns and shares. */
    bool sliced;
    bool turn_is_over;
    int64_t turns;     /* that have ended */
    int64_t share;     /* without the cost of the present turn */
    int64_t turn_cost; /* of the present turn, so far */
} Job;

typedef enum Verdict {
    /* For a job that has a reservation. */
    VERDICT_KEEP,
    VERDICT_YIELD,
    /* For a job that waits. */
    VERDICT_ADMIT,
    VERDICT_NEXT, /* others are making room for it */
    VERDICT_NO_CPUS,
    VERDICT_NO_MEMORY,
    VERDICT_TOO_LARGE,
} Verdict;

/* Gives each of count jobs its verdict.
 *
 * Waiting jobs rank by priority and then by arrival. Sliced jobs that have had a turn rank behind
 * those, the least share first, which gives them time in proportion to their priorities. A job
 * that fits is admitted even past one that does not, but must yield as soon as that makes room
 * for the one that it passed. Otherwise a job yields only once its turn is over, to a better rank. */
void plan_make(Resources budget, const Job *jobs, size_t count, Verdict *ret_verdicts);

/* A build's claim on CPUs, as a job. It never holds a reservation: it waits with the best rank and the
 * oldest ticket, so that campaigns yield until its CPUs are free, and none is admitted to them. */
Job plan_build_job(int64_t millicores);

/* The part of the budget in which jobs can take turns: what no paused or unsliced job holds. */
Resources plan_room_for_turns(Resources budget, const Job *jobs, size_t count);

bool resources_fit(Resources needs, Resources room);
Resources resources_plus(Resources a, Resources b);
