/* The scheduler's children. */
#include <inttypes.h>
#include <signal.h>
#include <sys/mman.h>

#include "base/file.h"
#include "base/text.h"
#include "db/query.h"
#include "event/event.h"
#include "process/spawn.h"
#include "schedule.h"

#define RETRY_FIRST (15 * SECOND)
#define RETRY_MAX HOUR

char *task_subject(TriageTask task) {
    static const char *const nouns[JOB_KIND_COUNT] = { [JOB_CRASH] = "artifact", [JOB_SURVEY] = "campaign" };
    return xasprintf("%s %" PRId64, nouns[task.kind] ?: "example", task.id);
}

static void warn_once(Scheduler *scheduler, const char *subject, const char *problem) {
    if (!scheduler->last_problem || !streq(scheduler->last_problem, problem))
        log_warning("cannot triage %s yet: %s", subject, problem);
    str_replace(&scheduler->last_problem, xstrdup(problem));
}

/* Counts a replay that gave no verdict, and sends its lane to the back of the queue. Otherwise a lane whose
 * replays cannot run would stay urgent for ever. */
static int count_failed_replay(Db *db, int64_t lane_id) {
    CLEANUP(lane_done) Lane lane = { 0 };
    if (lane_id == ABSENT)
        return 0;

    const int r = db_begin(db, TRANSACTION_LIGHT) ?: lane_get(db, lane_id, &lane);
    lane.replays++;
    lane.next_at = time_now();
    return db_end(db, r ?: lane_save(db, &lane));
}

/* Arranges for a failed task to be tried later. An expected failure of a job that is not about a crash is not
 * logged, since the target may just be in the middle of a build. */
static int defer_task(Scheduler *scheduler, TriageTask task, const char *problem, bool is_expected) {
    CLEANUP(crash_done) Crash crash = { 0 };
    Db *db = scheduler->triage->daemon.db;

    if (task.kind != JOB_CRASH) {
        AUTO_FREE char *subject = task_subject(task);
        skipped_add(&scheduler->subjects, subject);
        if (!is_expected)
            warn_once(scheduler, subject, problem);
        return 0;
    }
    const int r = crash_get(db, task.id, &crash);
    if (r < 0)
        return r;
    warn_once(scheduler, crash.path, problem);
    return count_failed_replay(db, crash.lane_id)
               ?: queue_defer(db, crash.id, MIN(RETRY_FIRST << MIN(crash.tries, 10), RETRY_MAX), problem);
}

int worker_start(Scheduler *scheduler, TriageTask task) {
    AUTO_CLOSE int stderr_fd = memfd_create("stderr", MFD_CLOEXEC);
    CLEANUP(strv_done) Strv argv = { 0 };

    strv_take(&argv, process_sibling("triaged"));
    cli_config_forward(&scheduler->triage->daemon.choice, &argv);
    strv_addf(&argv, "--job=%s:%" PRId64, job_names[task.kind], task.id);
    const pid_t pid = process_spawn(
        &(Spawn){ .argv = &argv, .fds = { SPAWN_NULL, SPAWN_NULL, stderr_fd }, .orphan_signal = SIGTERM });
    if (pid < 0) {
        AUTO_FREE char *problem = xasprintf("cannot run %s: %s", argv.items[0], strerror(-pid));
        scheduler->crashes_first_until = 0;
        return defer_task(scheduler, task, problem, false);
    }

    scheduler->workers.items =
        xreallocarray(scheduler->workers.items, scheduler->workers.count + 1, sizeof(Worker));
    scheduler->workers.items[scheduler->workers.count++] =
        (Worker){ task, pid, time_monotonic(), take_fd(&stderr_fd), false };
    return 0;
}

/* What it has printed to its standard error, without the last newline. */
static char *read_stderr(const Worker *worker) {
    CLEANUP(buffer_done) Buffer text = { 0 };
    if (lseek(worker->stderr_fd, 0, SEEK_SET) == 0)
        (void) fd_read_all(worker->stderr_fd, EVENT_SIZE_MAX, &text);
    return xstrndup(buffer_text(&text), text.size - (text.size > 0 && text.data[text.size - 1] == '\n'));
}

static int conclude(Scheduler *scheduler, const Worker *worker, int status) {
    if (worker->task.kind != JOB_CRASH) {
        scheduler->next_review = 0;
        scheduler->crashes_first_until = time_monotonic() + (time_monotonic() - worker->began);
    }
    if (status == EXIT_SUCCESS || worker->preempted)
        return 0;

    AUTO_FREE char *message = read_stderr(worker);
    if (message[0] == '\0')
        str_replace(&message, xasprintf("its worker has ended with status %d", status));
    const char *problem = startswith(message, "triaged: ") ?: message;
    if (status == EXIT_REJECTED)
        return error_set(&scheduler->triage->daemon.db->error, DB_REJECTED, "%s", problem);
    return defer_task(scheduler, worker->task, problem, status == EXIT_AGAIN);
}

int workers_collect(Scheduler *scheduler) {
    int r = 0;
    for (size_t i = scheduler->workers.count; r == 0 && i-- > 0;) {
        Worker *worker = &scheduler->workers.items[i];
        const int status = process_poll(worker->pid);
        if (status == -EAGAIN)
            continue;
        r = conclude(scheduler, worker, status);
        closep(&worker->stderr_fd);
        *worker = scheduler->workers.items[--scheduler->workers.count];
    }
    return r;
}

void workers_make_room(Scheduler *scheduler, Urgency urgency) {
    Worker *chosen = NULL;

    LIST_FOREACH (worker, &scheduler->workers) {
        if (worker->preempted)
            return;
        if (urgency < worker->task.urgency && (!chosen || worker->task.urgency > chosen->task.urgency))
            chosen = worker;
    }
    if (chosen) {
        chosen->preempted = true;
        (void) kill(chosen->pid, SIGTERM);
    }
}

bool workers_have_subject(const Scheduler *scheduler, const char *subject) {
    LIST_FOREACH (worker, &scheduler->workers) {
        AUTO_FREE char *its = task_subject(worker->task);
        if (streq(its, subject))
            return true;
    }
    return false;
}

Strv workers_crash_ids(const Scheduler *scheduler) {
    Strv ids = { 0 };
    LIST_FOREACH (worker, &scheduler->workers)
        if (worker->task.kind == JOB_CRASH)
            strv_addf(&ids, "%" PRId64, worker->task.id);
    return ids;
}

void workers_end(Scheduler *scheduler) {
    LIST_FOREACH (worker, &scheduler->workers)
        (void) kill(worker->pid, SIGTERM);
    LIST_FOREACH (worker, &scheduler->workers) {
        (void) process_wait(worker->pid);
        closep(&worker->stderr_fd);
    }
    free(TAKE(scheduler->workers.items));
    scheduler->workers.count = 0;
}
