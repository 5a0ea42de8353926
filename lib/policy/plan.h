/* Who runs next. The whole policy is plan_make(), which looks at nothing but its arguments. */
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
    JOB_PINNED,  /* it has one, and keeps it whatever comes: it is paused */
} JobState;

typedef struct Job {
    int64_t id; /* the order of arrival */
    JobState state;
    Resources needs;
    int64_t priority;
    int64_t ticket; /* orders the moments at which jobs were last queued or admitted */

    /* A turn lasts from an admission until the reservation is given up. */
    bool sliced;
    bool turn_is_over;
    int64_t turns;     /* that have ended */
    int64_t share;     /* the sum of their costs */
    int64_t turn_cost; /* of the present one, so far */
} Job;

typedef enum Verdict {
    VERDICT_KEEP, /* of those that have a reservation */
    VERDICT_YIELD,
    VERDICT_ADMIT, /* of those that wait */
    VERDICT_NEXT,  /* others are making room for it */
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

bool resources_fit(Resources needs, Resources room);
Resources resources_plus(Resources a, Resources b);

static inline int64_t turn_cost(int64_t usec, int64_t millicores, int64_t priority) {
    return usec / 1000 * millicores / priority;
}
