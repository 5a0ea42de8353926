/* Time counts as lost while some thread wants to run and cannot, but only as far as the tree had less than
 * one whole CPU. So eight threads that spin on two cores have hung, even though they wait for each other. In
 * doubt the time is lost, since a late verdict costs less than a false one. */
#include "fuzzwatch/account.h"

#include <sys/param.h>

enum {
    /* A gap of more ticks than this means that the watcher itself was not running. */
    TOLERANCE_TICKS = 4,
    /* The kernel reports user and system time in steps of 10 ms each. */
    SPARE_CPU_MAX = 20000,
};

/* Sums over the threads, for one interval. */
typedef struct Demand {
    int64_t ran;
    int64_t held;
    bool turnover; /* threads came or went, so ran may fall short */
} Demand;

/* The same thread in the other snapshot, unless its id has been reused. */
static const ThreadSample *earlier_sample(const TreeSnapshot *before, const ThreadSample *now) {
    const ThreadSample *then = fuzzwatch_snapshot_find(before, now->id);
    return then && then->ran <= now->ran && then->waited <= now->waited ? then : NULL;
}

/* Whether the thread wanted to run for the whole interval. This catches a wait that is not over yet, and time
 * that a hypervisor took. Neither is in schedstat. */
static bool wanted_whole_interval(const ThreadSample *then, const ThreadSample *now) {
    if (then->state == THREAD_STOPPED || now->state == THREAD_STOPPED)
        return true;
    return then->state == THREAD_RUNNABLE && now->state == THREAD_RUNNABLE && then->sleeps == now->sleeps;
}

static void add_thread(Demand *demand, const ThreadSample *then, ThreadSample *now, int64_t interval) {
    const int64_t ran = now->ran - then->ran;
    const int64_t off_cpu = MAX(interval - ran, 0);
    const int64_t owed = then->owed + now->waited - then->waited;
    const int64_t held = wanted_whole_interval(then, now) ? off_cpu : MIN(MAX(owed, 0), off_cpu);

    /* A wait that was charged before schedstat showed it leaves owed negative, so that it is not charged
     * again. Once the thread has run, schedstat has caught up with all but this interval's charge. */
    now->owed = owed - held;
    if (ran > 0 || now->state != THREAD_RUNNABLE)
        now->owed = MAX(now->owed, now->state == THREAD_RUNNABLE ? -held : 0);
    demand->ran += ran;
    demand->held += held;
}

static Demand measure_demand(const TreeSnapshot *before, TreeSnapshot *after, int64_t interval) {
    Demand demand = { 0 };
    for (size_t i = 0; i < after->count; i++) {
        ThreadSample *now = &after->threads[i];
        const ThreadSample *then = earlier_sample(before, now);
        const ThreadSample new_thread = { .state = now->state, .sleeps = now->sleeps };
        add_thread(&demand, then ? then : &new_thread, now, interval);
        demand.turnover |= !then;
    }
    /* A thread that has ended leaves no figures. If it was not asleep when last seen, the whole interval
     * counts as held. */
    for (size_t i = 0; i < before->count; i++) {
        if (fuzzwatch_snapshot_find(after, before->threads[i].id))
            continue;
        demand.held += before->threads[i].state == THREAD_ASLEEP ? 0 : interval;
        demand.turnover = true;
    }
    if (demand.turnover || after->coarse_only)
        demand.ran = MAX(demand.ran, after->cpu - before->cpu);
    return demand;
}

void fuzzwatch_account_charge(TimeAccount *account, const TreeSnapshot *before, TreeSnapshot *after,
                              int64_t interval) {
    FuzzwatchReport *report = &account->report;
    const Demand demand = measure_demand(before, after, interval);
    /* Whatever froze the watcher may have frozen the tree, and left no trace in it. */
    const int64_t unseen = interval > TOLERANCE_TICKS * account->tick ? interval - account->tick : 0;
    const int64_t served = demand.ran + account->spare_cpu;
    const int64_t lost = MIN(MAX(demand.held, unseen), MAX(interval - served, 0));

    account->spare_cpu = MIN(MAX(served - interval, 0), SPARE_CPU_MAX);
    report->wall += interval;
    report->lost += lost;
    report->scheduled += interval - lost;
    report->cpu += demand.ran;
    report->longest_stall = MAX(report->longest_stall, account->stall + lost);
    account->stall = lost == interval ? account->stall + lost : 0;
}
