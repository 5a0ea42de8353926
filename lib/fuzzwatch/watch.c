#include "fuzzwatch/fuzzwatch.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <time.h>

#include "fuzzwatch/account.h"

enum {
    /* So that one interval, charged wrongly, moves the verdict by 5% at most. */
    TICKS_PER_BUDGET = 20,
    TICK_MAX = 100000,
};

struct Fuzzwatch {
    pid_t root;
    bool with_root;
    int64_t budget;
    int answer; /* of fuzzwatch_check() */
    TimeAccount account;
    int64_t updated_at;
    TreeSnapshot latest;
    TreeSnapshot spare;
};

static int64_t monotonic_now(void) {
    struct timespec now = { 0 };
    (void) clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t) now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* Brings the account up to now. The clock is read last, so that a stall while we read /proc is charged
 * too. */
static int update_account(Fuzzwatch *watch) {
    TreeSnapshot *fresh = &watch->spare;
    int r = fuzzwatch_snapshot_take(fresh, watch->root, watch->with_root);
    if (r == 0 && fresh->root_start_time != watch->latest.root_start_time)
        r = -ESRCH;
    if (r == -ESRCH) {
        fresh->count = 0;
        fresh->cpu = watch->latest.cpu;
        watch->answer = r;
    } else if (r < 0)
        return r;

    const int64_t now = monotonic_now();
    fuzzwatch_account_charge(&watch->account, &watch->latest, fresh, now - watch->updated_at);
    watch->updated_at = now;

    const TreeSnapshot stale = watch->latest;
    watch->latest = *fresh;
    watch->spare = stale;
    return r;
}

int fuzzwatch_new(pid_t root, int64_t budget, unsigned flags, Fuzzwatch **ret_watch) {
    if (root <= 0 || (flags & ~FUZZWATCH_BELOW_ROOT) != 0 || !ret_watch)
        return -EINVAL;
    if (budget < FUZZWATCH_BUDGET_MIN)
        return -ERANGE;

    Fuzzwatch *watch = malloc(sizeof *watch);
    if (!watch)
        return -ENOMEM;
    *watch = (Fuzzwatch){
        .root = root,
        .with_root = !(flags & FUZZWATCH_BELOW_ROOT),
        .budget = budget,
        .account.tick = MIN(budget / TICKS_PER_BUDGET, TICK_MAX),
    };
    const int r = fuzzwatch_snapshot_take(&watch->latest, root, watch->with_root);
    if (r < 0) {
        (void) fuzzwatch_free(watch);
        return r;
    }
    watch->updated_at = monotonic_now();
    *ret_watch = watch;
    return 0;
}

Fuzzwatch *fuzzwatch_free(Fuzzwatch *watch) {
    if (watch) {
        free(watch->latest.threads);
        free(watch->spare.threads);
        free(watch);
    }
    return NULL;
}

int fuzzwatch_timeout(const Fuzzwatch *watch) {
    if (watch->answer != FUZZWATCH_CONTINUE)
        return 0;
    /* The wait has a lower bound, since a starved tree could stay just short of its budget and be polled very
     * often. */
    const int64_t tick = watch->account.tick, left = watch->budget - watch->account.report.scheduled;
    const int64_t wait = watch->updated_at + MIN(MAX(left, tick / 4), tick) - monotonic_now();
    return wait > 0 ? (int) ((wait + 999) / 1000) : 0;
}

static int judge(Fuzzwatch *watch) {
    const int r = update_account(watch);
    if (r < 0)
        return r;
    watch->answer = fuzzwatch_verdict(watch->budget, watch->account.report.wall, watch->account.report.lost);
    return watch->answer;
}

int fuzzwatch_check(Fuzzwatch *watch) {
    if (watch->answer != FUZZWATCH_CONTINUE || fuzzwatch_timeout(watch) > 0)
        return watch->answer;
    return judge(watch);
}

void fuzzwatch_report(Fuzzwatch *watch, FuzzwatchReport *ret_report) {
    /* Taking a snapshot here postpones the next check. So the verdict is updated too, or frequent reports
     * would hide a hang. */
    if (watch->answer == FUZZWATCH_CONTINUE)
        (void) judge(watch);
    *ret_report = watch->account.report;
}
