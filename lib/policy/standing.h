/* A campaign's standing with the scheduler, and how each event changes it. All arithmetic of shares
 * is here, in pure functions. lib/db stores what they return, and plan_make() ranks by it.
 *
 * A turn lasts from a campaign's admission until it gives up its reservation. The turn's cost is the
 * CPU time that it reserved, in microseconds, divided by the campaign's weight. A campaign's share is
 * the sum of those costs, less refunds for CPU time that it reserved and did not get. */
#pragma once

#include "policy/plan.h"
#include "policy/state.h"

/* The fields are columns of the table campaign. */
typedef struct Standing {
    int64_t id;
    State state;
    Request request;
    int64_t millicores;
    int64_t memory;
    int64_t priority;
    int64_t slice; /* ABSENT if it takes no turns */
    bool held;     /* it is queued, but waits for something other than the budget */

    /* What the functions below change. */
    bool reserved;
    int64_t ticket;         /* the number of the move that last queued or admitted it */
    int64_t share;          /* may be negative during a turn, whose refunds come before its cost */
    int64_t turns;          /* that have ended */
    int64_t turn_time;      /* of the present turn */
    int64_t admitted_share; /* as it was when its latest turn began */
    double weight;          /* unless it is above 0, the priority stands in */
} Standing;

/* In these two, ticket is a number higher than that of any earlier move, and live holds the standings of
 * the count campaigns that have not ended, with or without this one.
 *
 * A campaign that is new or comes back from a pause has its share raised to the lowest among those that
 * take turns. Otherwise it would run until it had made up for all the time that it was away. */
Standing standing_after_creation(Standing standing, int64_t ticket, const Standing *live, size_t count);
Standing standing_after_move(Standing standing, State to, int64_t ticket, const Standing *live, size_t count);

/* After usec more have passed, in which the campaign used cpu_time, or ABSENT if that is not known. */
Standing standing_after_time(Standing standing, int64_t usec, int64_t cpu_time);

/* After a campaign without a slice was given one. It is charged at most one slice for its time so far. */
Standing standing_with_slice(Standing standing, int64_t slice);

/* After its weight has changed. Its latest turn is priced again, so that a campaign which has become worth
 * more does not sit out the wait that its old weight had earned it. */
Standing standing_with_weight(Standing standing, double weight, const Standing *live, size_t count);

bool standing_is_taking_turns(const Standing *standing);

/* Whether the campaign holds a reservation or asks for one. Only those are given to plan_make(). */
bool standing_is_job(const Standing *standing);
Job standing_to_job(const Standing *standing);
