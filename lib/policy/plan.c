#include "policy/plan.h"

#include "base/alloc.h"
#include "base/quantity.h"

typedef struct Rank {
    bool rotating; /* it is sliced and has had a turn */
    int64_t share;
    int64_t priority;
    int64_t id;
} Rank;

typedef struct Plan {
    const Job *jobs;
    size_t count;
    Verdict *verdicts;
    size_t *order;    /* of the jobs, best rank first */
    bool *promised;   /* a holder whose reservation a waiting job already counts on */
    Resources free;   /* what can be had now, and is promised to nobody */
    Resources coming; /* what is left over of the promised reservations */
} Plan;

bool resources_fit(Resources needs, Resources room) {
    return needs.millicores <= room.millicores && needs.memory <= room.memory;
}

Resources resources_plus(Resources a, Resources b) {
    /* The sum saturates, since sizes are added up before an absurd one is refused. */
    return (Resources){ a.millicores + b.millicores,
                        b.memory > 0 && a.memory > INT64_MAX - b.memory ? INT64_MAX : a.memory + b.memory };
}

static Resources minus(Resources a, Resources b) {
    return (Resources){ a.millicores - b.millicores, a.memory - b.memory };
}

static Rank rank_with(const Job *job, bool has_had_turn, int64_t share) {
    const bool rotating = job->sliced && has_had_turn;
    return (Rank){ rotating, rotating ? share : 0, job->priority, job->id };
}

/* The rank with which a job waits, or with which it was admitted. */
static Rank rank_before_turn(const Job *job) {
    return rank_with(job, job->turns > 0, job->share);
}

/* The rank with which it would wait if it yielded now. */
static Rank rank_now(const Job *job) {
    return job->state == JOB_WAITING ? rank_before_turn(job)
                                     : rank_with(job, true, job->share + job->turn_cost);
}

static bool precedes(Rank a, Rank b) {
    if (a.rotating != b.rotating)
        return b.rotating;
    if (a.share != b.share)
        return a.share < b.share;
    return a.priority != b.priority ? a.priority > b.priority : a.id < b.id;
}

static int compare_jobs(const void *a, const void *b, void *jobs) {
    const Rank first = rank_now((const Job *) jobs + *(const size_t *) a);
    const Rank second = rank_now((const Job *) jobs + *(const size_t *) b);
    return precedes(second, first) - precedes(first, second);
}

static bool must_yield_to(const Job *holder, const Job *waiter) {
    const bool passed_it =
        holder->ticket > waiter->ticket && precedes(rank_now(waiter), rank_before_turn(holder));
    return passed_it || (holder->turn_is_over && precedes(rank_now(waiter), rank_now(holder)));
}

/* Chooses holders whose leaving makes room for the waiter: first those that are leaving anyway, then
 * the others from the worst rank up. Returns false, and changes nothing, if they are not enough. */
static bool make_room(Plan *plan, const Job *waiter) {
    AUTO_FREE size_t *chosen = xcalloc(plan->count, sizeof *chosen);
    Resources room = resources_plus(plan->free, plan->coming);
    size_t count = 0;

    for (int leaving = 1; leaving >= 0; leaving--)
        for (size_t place = plan->count; place-- > 0;) {
            const size_t i = plan->order[place];
            const Job *holder = &plan->jobs[i];
            const bool goes = leaving ? holder->state == JOB_LEAVING
                                      : holder->state == JOB_HOLDING && must_yield_to(holder, waiter);
            if (goes && !plan->promised[i] && !resources_fit(waiter->needs, room)) {
                room = resources_plus(room, holder->needs);
                chosen[count++] = i;
            }
        }
    if (!resources_fit(waiter->needs, room))
        return false;

    /* Spare each chosen holder whose reservation the others have made unnecessary. */
    room = minus(room, waiter->needs);
    while (count-- > 0) {
        const Job *holder = &plan->jobs[chosen[count]];
        if (resources_fit(holder->needs, room)) {
            room = minus(room, holder->needs);
            continue;
        }
        plan->promised[chosen[count]] = true;
        if (holder->state == JOB_HOLDING)
            plan->verdicts[chosen[count]] = VERDICT_YIELD;
    }
    plan->free =
        (Resources){ MIN(plan->free.millicores, room.millicores), MIN(plan->free.memory, room.memory) };
    plan->coming = minus(room, plan->free);
    return true;
}

static Verdict decide(Plan *plan, Resources budget, const Job *waiter) {
    if (!resources_fit(waiter->needs, budget))
        return VERDICT_TOO_LARGE;
    if (resources_fit(waiter->needs, plan->free)) {
        plan->free = minus(plan->free, waiter->needs);
        return VERDICT_ADMIT;
    }
    if (make_room(plan, waiter))
        return VERDICT_NEXT;
    return waiter->needs.millicores > plan->free.millicores ? VERDICT_NO_CPUS : VERDICT_NO_MEMORY;
}

void plan_make(Resources budget, const Job *jobs, size_t count, Verdict *ret_verdicts) {
    AUTO_FREE size_t *order = xcalloc(count + 1, sizeof *order);
    AUTO_FREE bool *promised = xcalloc(count + 1, sizeof *promised);
    Plan plan = { jobs, count, ret_verdicts, order, promised, .free = budget };

    for (size_t i = 0; i < count; i++) {
        order[i] = i;
        ret_verdicts[i] = VERDICT_KEEP;
        if (jobs[i].state != JOB_WAITING)
            plan.free = minus(plan.free, jobs[i].needs);
    }
    qsort_r(order, count, sizeof *order, compare_jobs, (void *) jobs);

    for (size_t place = 0; place < count; place++)
        if (jobs[order[place]].state == JOB_WAITING)
            ret_verdicts[order[place]] = decide(&plan, budget, &jobs[order[place]]);
}

Job plan_build_job(int64_t millicores) {
    return (Job){ .state = JOB_WAITING, .needs = { millicores, 0 }, .priority = INT64_MAX, .ticket = ABSENT };
}

Resources plan_room_for_turns(Resources budget, const Job *jobs, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (jobs[i].state == JOB_PINNED || (jobs[i].state == JOB_HOLDING && !jobs[i].sliced))
            budget = minus(budget, jobs[i].needs);
    return budget;
}
