#include "policy/standing.h"

#include "base/alloc.h"
#include "base/quantity.h"

/* Campaigns that take turns get CPU time in proportion to this. */
static double weight_of(const Standing *standing) {
    return standing->weight > 0 ? standing->weight : (double) standing->priority;
}

static int64_t cost_of(const Standing *standing, int64_t cpu_time) {
    return (int64_t) ((double) cpu_time / weight_of(standing));
}

/* The CPU time, in microseconds, that the campaign's cores offer in usec. */
static int64_t reserved_cpu_time(const Standing *standing, int64_t usec) {
    return usec / 1000 * standing->millicores;
}

/* Of the present turn, so far. */
static int64_t turn_cost(const Standing *standing) {
    return cost_of(standing, reserved_cpu_time(standing, standing->turn_time));
}

bool standing_is_taking_turns(const Standing *standing) {
    return standing->slice != ABSENT && standing->state != STATE_PAUSED && !standing->held;
}

static int64_t caught_up_share(const Standing *standing, const Standing *live, size_t count) {
    int64_t lowest = INT64_MAX;

    for (size_t i = 0; i < count; i++)
        if (live[i].id != standing->id && standing_is_taking_turns(&live[i]))
            lowest = MIN(lowest, live[i].share + turn_cost(&live[i]));
    return MAX(standing->share, lowest == INT64_MAX ? 0 : lowest);
}

Standing standing_after_creation(Standing standing, int64_t ticket, const Standing *live, size_t count) {
    standing.ticket = ticket;
    standing.share = standing.admitted_share = caught_up_share(&standing, live, count);
    return standing;
}

Standing standing_after_move(Standing standing, State to, int64_t ticket, const Standing *live,
                             size_t count) {
    const State from = standing.state;

    if (to == STATE_STARTING && !standing.reserved) {
        standing.reserved = true;
        standing.admitted_share = standing.share;
    } else if (standing.reserved && (to == STATE_QUEUED || state_is_final(to))) {
        standing.reserved = false;
        standing.turns++;
        standing.share += turn_cost(&standing);
        standing.turn_time = 0;
    }
    if (from == STATE_QUEUED || to == STATE_QUEUED)
        standing.ticket = ticket;
    if (from == STATE_PAUSED)
        standing.share = standing.admitted_share = caught_up_share(&standing, live, count);
    standing.state = to;
    return standing;
}

Standing standing_after_time(Standing standing, int64_t usec, int64_t cpu_time) {
    if (!standing.reserved)
        return standing;

    standing.turn_time += usec;
    if (cpu_time != ABSENT) {
        /* At least half is charged. Otherwise an engine that only sleeps would never have to yield. */
        const int64_t charged = MAX(cpu_time, reserved_cpu_time(&standing, usec / 2));
        const int64_t refund = MAX(reserved_cpu_time(&standing, usec) - charged, 0);
        standing.share -= cost_of(&standing, refund);
    }
    return standing;
}

Standing standing_with_slice(Standing standing, int64_t slice) {
    standing.slice = slice;
    standing.turn_time = MIN(standing.turn_time, slice);
    return standing;
}

Standing standing_with_weight(Standing standing, double weight, const Standing *live, size_t count) {
    const double cpu_time = (double) (standing.share - standing.admitted_share) * weight_of(&standing);
    const int64_t former = standing.share;

    standing.weight = weight;
    standing.share = standing.admitted_share + cost_of(&standing, (int64_t) cpu_time);
    /* The time that it has waited already is not made up for. */
    const int64_t due = MIN(caught_up_share(&standing, live, count), former);
    if (!standing.reserved && standing.share < due)
        standing.share = standing.admitted_share = due;
    return standing;
}

bool standing_is_job(const Standing *standing) {
    return standing->reserved ||
           (standing->state == STATE_QUEUED && !standing->held && standing->request == REQUEST_NONE);
}

static JobState job_state(const Standing *standing) {
    if (!standing->reserved)
        return JOB_WAITING;
    if (standing->request == REQUEST_YIELD || standing->request == REQUEST_STOP)
        return JOB_LEAVING;
    return standing->state == STATE_PAUSED || standing->request == REQUEST_PAUSE ? JOB_PINNED : JOB_HOLDING;
}

Job standing_to_job(const Standing *standing) {
    const bool sliced = standing->slice != ABSENT;

    return (Job){
        .id = standing->id,
        .state = job_state(standing),
        .needs = { standing->millicores, standing->memory },
        .priority = standing->priority,
        .ticket = standing->ticket,
        .sliced = sliced,
        /* Never while it is starting: an engine that needs more than a slice to start would never run. */
        .turn_is_over = sliced && standing->turn_time >= standing->slice && standing->state != STATE_STARTING,
        .turns = standing->turns,
        .share = standing->share,
        .turn_cost = turn_cost(standing),
    };
}
