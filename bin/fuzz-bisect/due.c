#include "due.h"

#include <inttypes.h>

#include "base/text.h"
#include "bisect.h"
#include "build/origin.h"
#include "control/daemon-cli.h"
#include "db/notice.h"
#include "state/layout.h"

#define LOOK_INTERVAL (2 * SECOND)
#define BUSY_PAUSE (5 * MINUTE)

typedef enum Due {
    DUE_NOTHING,
    DUE_SOON, /* once triage has confirmed a bug, which makes no notice */
    DUE_NOW,
} Due;

/* answers remembers that for each target and variant. */
static bool is_automatic(const Config *config, const Bug *bug, Strv *answers) {
    AUTO_FREE char *key = xasprintf("%s/%s", bug->target, bug->variant ?: "");

    if (!env_get(answers, key)) {
        CLEANUP(origin_done) Origin origin = origin_of(config, bug->target, bug->variant);
        env_set(answers, key, origin.source && origin.source->bisect ? "yes" : "no");
    }
    return streq(env_get(answers, key), "yes");
}

static int find_task(const Daemon *daemon, Task *ret_task) {
    CLEANUP(bug_list_done) BugList bugs = { 0 };
    CLEANUP(strv_done) Strv answers = { 0 };
    Due due = DUE_NOTHING;

    const int r = bug_list_unbisected(daemon->db, &bugs);
    LIST_FOREACH (bug, &bugs) {
        if (!is_automatic(&daemon->config, bug, &answers))
            continue;
        *ret_task = (Task){ .bug_id = bug->id, .is_for_fix = bug->status == BUG_FIXED };
        if (!bug->unconfirmed || ret_task->is_for_fix)
            return DUE_NOW;
        due = DUE_SOON;
    }
    return r ?: (int) due;
}

/* The reason is stored in place of an answer, so that it is not tried again and again. */
static int give_up(const Daemon *daemon, const Task *task, const char *reason) {
    CLEANUP(bug_done) Bug bug = { 0 };

    const int r = bug_get(daemon->db, task->bug_id, &bug);
    return r
               ?: bisection_save(daemon->db, &bug, task->is_for_fix ? TURN_FIX : bug_last_arrival(&bug),
                                 &(Bisection){ .note = reason });
}

/* Returns a Due, or a negative errno if it is to be tried later. */
static int work(Daemon *daemon) {
    Task task;
    Error error;
    int r = DUE_NOTHING;

    while (!daemon->stopping && !daemon->moved && (r = find_task(daemon, &task)) == DUE_NOW) {
        r = bisect(daemon, &task, &error);
        daemon->stopping = r == -ECANCELED;
        if (r < 0 && !daemon->stopping)
            log_warning("cannot bisect bug %" PRId64 ": %s", task.bug_id, error.message);
        if (r == -ECANCELED || r == -EAGAIN || r == -EBUSY || r == -ENOSPC)
            return r;
        if (r < 0 && (r = give_up(daemon, &task, error.message)) < 0)
            break;
        (void) cli_daemon_reload(daemon);
    }
    if (daemon->stopping || daemon->moved)
        return DUE_NOTHING;
    if (r < 0)
        log_warning("%s", db_message(daemon->db));
    return r;
}

/* A bug that comes, goes or returns makes a notice, and one that is confirmed has an example edited. To look
 * for those costs less than to list the bugs. */
static bool has_advanced(Db *db, int (*get_newest)(Db *db, int64_t *ret_number), int64_t *last_seen) {
    const int64_t before = *last_seen;
    return get_newest(db, last_seen) < 0 || *last_seen != before;
}

int due_run(Daemon *daemon, bool follows) {
    int64_t last_notice = ABSENT, last_edit = ABSENT;
    int r = DUE_NOW;

    for (int64_t not_before = 0; !daemon->stopping && !daemon->moved;) {
        /* Ask first, so that a bug that is filed just before triage ends is not missed. */
        const bool is_needed =
            follows && (daemon_sees_campaigns(daemon) || daemon_is_up(daemon, TRIAGE_BELL));
        const bool has_new_config = cli_daemon_reload(daemon);
        const bool has_notice = has_advanced(daemon->db, notice_newest, &last_notice);
        const bool has_edit = has_advanced(daemon->db, example_last_edit, &last_edit);
        const bool may_be_due =
            r < 0 || r == DUE_NOW || (r == DUE_SOON && has_edit) || has_notice || has_new_config;

        if ((may_be_due || !is_needed) && time_monotonic() >= not_before) {
            r = work(daemon);
            not_before = r < 0 ? time_monotonic() + BUSY_PAUSE : 0;
        }
        if (!is_needed || daemon->stopping)
            return r < 0 && !follows ? EXIT_FAILURE : cli_daemon_exit_status(daemon);
        daemon_sleep(daemon, -1, time_monotonic() + LOOK_INTERVAL);
    }
    return cli_daemon_exit_status(daemon);
}
