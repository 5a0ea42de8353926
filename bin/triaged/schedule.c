/* The scheduler's loop. */
#include "schedule.h"

#include <inttypes.h>
#include <sys/file.h>

#include "base/bell.h"
#include "base/buffer.h"
#include "base/path.h"
#include "base/text.h"
#include "budget/budget.h"
#include "state/layout.h"

#define IDLE_INTERVAL (500 * MSEC)
#define LOCKED_INTERVAL (20 * MSEC)
#define REVIEW_INTERVAL (2 * SECOND)
#define SKIPPED_FOR MINUTE

enum {
    /* With no campaign left, we keep running for a crash that has been deferred at most this often. */
    AWAITED_TRIES_MAX = 3
};

static void scheduler_done(Scheduler *scheduler) {
    workers_end(scheduler);
    strv_done(&scheduler->subjects.names);
    strv_done(&scheduler->targets.names);
    agenda_reset(&scheduler->to_review);
    agenda_reset(&scheduler->to_tidy);
    free(scheduler->last_problem);
    cli_progress(NULL);
}

void skipped_add(Skipped *skipped, const char *name) {
    if (skipped->names.count == 0)
        skipped->until = time_monotonic() + SKIPPED_FOR;
    if (!strv_contains(&skipped->names, name))
        strv_add(&skipped->names, name);
}

static void skipped_expire(Skipped *skipped) {
    if (time_monotonic() >= skipped->until)
        strv_done(&skipped->names);
}

/* Most crashes are quick to replay, and are never interrupted. A timeout may take minutes, so a more urgent
 * crash can interrupt it. */
static int start_crash(Scheduler *scheduler, const NextCrash *choice) {
    CLEANUP(crash_done) Crash crash = { 0 };
    const int r = crash_get(scheduler->triage->daemon.db, choice->crash_id, &crash);
    if (r < 0)
        return r;
    /* Skip it in memory only. Deferring it in the database would hold up the triaged that it belongs to. */
    if (build_is_foreign(scheduler->triage, crash.target, crash.campaign_id)) {
        skipped_add(&scheduler->targets, crash.target);
        return 0;
    }
    const bool is_slow = streq(crash.kind, kind_name(KIND_TIMEOUT));
    return worker_start(scheduler,
                        (TriageTask){ JOB_CRASH, crash.id, is_slow ? choice->urgency : URGENCY_NEW_BUG });
}

static bool can_run(Triage *triage, int64_t crash_id) {
    CLEANUP(crash_done) Crash crash = { 0 };
    return crash_get(triage->daemon.db, crash_id, &crash) == 0 &&
           build_stamp(triage, crash.target, crash.campaign_id, NULL, false);
}

/* Returns whether it has found something to start. thorough does not wait for the next review. */
static int start_next(Scheduler *scheduler, bool thorough) {
    const Daemon *daemon = &scheduler->triage->daemon;
    CLEANUP(strv_done) Strv busy = workers_crash_ids(scheduler);
    CLEANUP(lane_list_done) LaneList lanes = { 0 };
    TriageTask task = { 0 };

    int r = lane_list_waiting(daemon->db, &scheduler->targets.names, &busy, &lanes);
    if (r < 0)
        return r;
    const NextCrash choice = order_choose(&lanes, time_now());
    if ((int64_t) scheduler->workers.count >= budget_helper_count(&daemon->config)) {
        if (choice.urgency < URGENCY_ROUTINE && can_run(scheduler->triage, choice.crash_id))
            workers_make_room(scheduler, choice.urgency);
        return false;
    }

    const bool idle = choice.urgency == URGENCY_NONE;
    const bool may_review =
        idle || (choice.urgency == URGENCY_ROUTINE && time_monotonic() >= scheduler->crashes_first_until);
    if (may_review && (time_monotonic() >= scheduler->next_review || (idle && thorough))) {
        r = review_find_task(scheduler, thorough, &task);
        if (r < 0)
            return r;
        scheduler->next_review = task.id > 0 ? 0 : time_monotonic() + REVIEW_INTERVAL;
    }
    if (task.id == 0 && idle)
        return false;
    if (task.id > 0)
        scheduler->crashes_first_until = INT64_MAX;
    r = task.id > 0 ? worker_start(scheduler, task) : start_crash(scheduler, &choice);
    return r ?: true;
}

/* Returns whether there is more to do at once. */
static int work(Scheduler *scheduler, bool thorough) {
    int r = workers_collect(scheduler);

    skipped_expire(&scheduler->subjects);
    skipped_expire(&scheduler->targets);
    const bool tidies =
        time_monotonic() >= scheduler->next_tidying || (thorough && scheduler->workers.count == 0);
    if (r == 0 && tidies) {
        r = tidy_examples(scheduler);
        scheduler->next_tidying = r < 0 ? 0 : time_monotonic() + REVIEW_INTERVAL;
    }
    int more = r ?: crashes_sort(scheduler);
    /* Sorting marks more files as surplus, and this pass may be the last. So remove them afterwards. */
    if (more >= 0 && tidies)
        more = tidy_remove_surplus(scheduler->triage->daemon.db) ?: more;
    if (more < 0)
        return more;
    return start_next(scheduler, thorough) ?: more;
}

/* Several instances may run, as when fuzzctl run starts one beside the unit. Only the one that holds the lock
 * has workers, so together they stay within the budget. */
static int work_locked(Scheduler *scheduler, bool thorough) {
    const int bell = scheduler->triage->daemon.bell;
    if (flock(bell, LOCK_EX | LOCK_NB) < 0)
        return -EALREADY;
    const int r = work(scheduler, thorough);
    if (scheduler->workers.count == 0)
        (void) flock(bell, LOCK_UN);
    return r;
}

static void show_progress(const Scheduler *scheduler, bool locked_out) {
    static const char *const doing[JOB_KIND_COUNT] = {
        [JOB_CRASH] = "replaying artifact",
        [JOB_RECHECK] = "rechecking example",
        [JOB_COMPARE] = "comparing the variants on example",
        [JOB_VERIFY] = "verifying the hits of example",
        [JOB_CONFIRM] = "confirming example",
        [JOB_SIFT] = "replaying the artifacts of example",
        [JOB_SURVEY] = "checking the modules of campaign",
        [JOB_MINIMISE] = "minimising example",
    };
    CLEANUP(buffer_done) Buffer line = { 0 };
    Db *db = scheduler->triage->daemon.db;
    int64_t waiting = 0, bugs = 0;

    (void) queue_length(db, INT32_MAX, &scheduler->targets.names, &waiting);
    (void) bug_count_new(db, &bugs);
    buffer_printf(&line, "artifacts waiting: %" PRId64 "; new bugs: %" PRId64, waiting, bugs);
    if (locked_out)
        buffer_puts(&line, "; another triaged is at work");
    LIST_FOREACH (worker, &scheduler->workers)
        buffer_printf(&line, "; %s %" PRId64, doing[worker->task.kind], worker->task.id);
    cli_progress(buffer_text(&line));
}

static bool is_worth_staying(const Scheduler *scheduler) {
    const Daemon *daemon = &scheduler->triage->daemon;
    int64_t waiting = 0;
    return !scheduler->once && budget_helpers(&daemon->config) > 0 &&
           (queue_length(daemon->db, AWAITED_TRIES_MAX, NULL, &waiting) < 0 || waiting > 0);
}

/* The bell tells of new artifacts. So with no worker to watch, we need not wake before the next review, as
 * long as budgetd is there: its exit tells us that the campaigns have ended. */
static void rest(Scheduler *scheduler) {
    Daemon *daemon = &scheduler->triage->daemon;
    AUTO_FREE char *bell = path_join(daemon->config.state, BUDGET_BELL);
    AUTO_CLOSE int budgetd = scheduler->once || scheduler->workers.count > 0 ? -1 : bell_watch(bell);

    daemon_sleep(daemon, budgetd, time_monotonic() + (budgetd < 0 ? IDLE_INTERVAL : REVIEW_INTERVAL));
}

static int serve(Scheduler *scheduler) {
    Daemon *daemon = &scheduler->triage->daemon;
    const int64_t helpers = budget_helpers(&daemon->config);
    const bool once = scheduler->once;
    int64_t next_progress = once && cli_is_terminal(STDERR_FILENO) ? 0 : INT64_MAX;
    bool failing = false;

    while (!daemon->stopping) {
        if (cli_daemon_reload(daemon)) {
            builds_expire(scheduler->triage);
            agenda_reset(&scheduler->to_tidy);
            scheduler->next_tidying = 0;
        }
        /* The slice's limit is set when the unit starts, so a new limit needs a restart. */
        if (!once && (daemon->moved || budget_helpers(&daemon->config) != helpers))
            return EXIT_AGAIN;

        const bool last = once || !daemon_sees_campaigns(daemon);
        const int r = once || helpers > 0 ? work_locked(scheduler, last) : 0;
        const bool locked_out = r == -EALREADY;
        cli_daemon_tolerate(daemon, locked_out ? 0 : r, &failing);
        if (daemon->failed)
            return cli_daemon_exit_status(daemon);
        if (failing && once)
            return EXIT_FAILURE;
        if (r == 0 && last && scheduler->workers.count == 0 && !is_worth_staying(scheduler))
            break;
        if (r <= 0 && time_monotonic() >= next_progress) {
            show_progress(scheduler, locked_out);
            next_progress = time_monotonic() + IDLE_INTERVAL / 2;
        }
        if (r > 0 || locked_out)
            daemon_sleep(daemon, -1, time_monotonic() + (locked_out ? LOCKED_INTERVAL : 0));
        else
            rest(scheduler);
    }
    return EXIT_SUCCESS;
}

int scheduler_run(Triage *triage, bool once) {
    CLEANUP(scheduler_done) Scheduler scheduler = { .triage = triage, .once = once };
    Db *db = triage->daemon.db;
    int64_t waiting = 0;

    if (once)
        (void) queue_hurry(db);
    const int status = serve(&scheduler);
    if (status == EXIT_SUCCESS && once &&
        queue_length(db, INT32_MAX, &scheduler.targets.names, &waiting) == 0 && waiting > 0)
        return cli_fail(EXIT_FAILURE, "%" PRId64 " artifacts are not triaged yet; 'fuzzctl crashes' says why",
                        waiting);
    return status;
}
