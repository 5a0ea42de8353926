#include "sender.h"

#include <inttypes.h>
#include <sys/mman.h>

#include "base/file.h"
#include "cli/cli.h"
#include "control/notify.h"
#include "db/delivery.h"
#include "process/spawn.h"
#include "tracker.h"

#define RETRY_MAX (5 * MINUTE)
#define ASIDE_RETRY_MAX HOUR

/* A receiver that seems to be down gets this long, before its notices are tried out of their order. */
#define DOWN_PATIENCE MINUTE

enum {
    OUTCOME_SIZE_MAX = 64 * 1024,
};

/* How a try has failed. */
typedef struct Failure {
    Error error;
    bool is_refusal;
    int64_t retry_after;
} Failure;

Sender sender_new(const Daemon *daemon, const Receiver *receiver, bool once) {
    return (Sender){ .daemon = daemon,
                     .receiver = receiver,
                     .key = receiver_key(receiver),
                     .once = once,
                     .next_try = INT64_MAX,
                     .outcome = -1 };
}

void sender_done(Sender *sender) {
    Db *db = sender->daemon->db;

    if (sender->pid > 0 && process_wait(sender->pid) == 0 && !receiver_is_tracker(sender->receiver))
        (void) (delivery_set_taken(db, sender->key, sender->notice_id)
                    ?: delivery_set_problem(db, sender->key, NULL));
    closep(&sender->outcome);
    notice_list_done(&sender->ahead);
    free(sender->key);
}

bool sender_has_failed(const Sender *sender) {
    return sender->backoff.failures > 0 || sender->aside_backoff.failures > 0;
}

static void back_off(Backoff *backoff, int64_t longest) {
    const int64_t pause = SECOND << MIN(backoff->failures, 16);
    backoff->not_before = time_monotonic() + MIN(pause, longest);
    backoff->failures++;
}

static void note_failure(Sender *sender) {
    if (sender->backoff.failures == 0)
        log_warning("%s: the receiver did not take a notice; it will be tried again",
                    sender->receiver->origin);
    back_off(&sender->backoff, RETRY_MAX);
}

/* Plans the next try. Returns whether there is more to do. */
static bool wait_until(Sender *sender, int64_t time) {
    sender->next_try = time;
    return !sender->once;
}

/* status is fuzz-notify's, or why it did not start. */
static void read_failure(const Sender *sender, int status, Failure *failure) {
    CLEANUP(buffer_done) Buffer text = { 0 };

    if (lseek(sender->outcome, 0, SEEK_SET) == 0)
        (void) fd_read_all(sender->outcome, OUTCOME_SIZE_MAX, &text);
    AUTO_JSON json_t *outcome = json_loads(buffer_text(&text), 0, NULL);
    const char *problem = json_get_text(outcome, "problem");

    failure->is_refusal = json_is_true(json_object_get(outcome, "refused"));
    failure->retry_after = MAX(json_get_count(outcome, "retry_after_seconds"), 0) * SECOND;
    if (problem)
        error_format(&failure->error, 0, "%s", problem);
    else if (status < 0)
        error_format(&failure->error, status, "cannot run fuzz-notify: %m");
    else
        error_format(&failure->error, 0, "fuzz-notify has failed with status %d", status);
}

static void forget_ahead(Sender *sender) {
    notice_list_done(&sender->ahead);
    sender->ahead_tried = 0;
}

static int record_taken(Sender *sender) {
    Db *db = sender->daemon->db;

    forget_ahead(sender);
    const int r =
        delivery_set_taken(db, sender->key, sender->notice_id) ?: delivery_set_problem(db, sender->key, NULL);
    if (r < 0) {
        note_failure(sender);
        return r;
    }
    sender->backoff = (Backoff){ 0 };
    /* One that was set aside is no new sign: a receiver that takes one of them now and then is just busy. */
    if (sender->kind != TRY_ASIDE) {
        sender->aside_backoff = (Backoff){ 0 };
        sender->has_taken_one = true;
    }
    return 0;
}

static int record_failure_in_order(Sender *sender, const Failure *failure) {
    Db *db = sender->daemon->db;
    int64_t since = ABSENT;

    note_failure(sender);
    forget_ahead(sender);
    const int r = delivery_problem_since(db, sender->key, &since)
                      ?: delivery_set_problem(db, sender->key, failure->error.message);
    if (r < 0 || since == ABSENT || (!failure->is_refusal && llabs(time_now() - since) < DOWN_PATIENCE))
        return r;
    return notice_sample_after(db, sender->notice_id, &sender->ahead);
}

static int record_failure_aside(Sender *sender, const Failure *failure) {
    AUTO_FREE char *problem = xasprintf("notice %" PRId64 " was not taken, though a later one was: %s",
                                        sender->notice_id, failure->error.message);

    log_warning("%s: %s", sender->receiver->origin, problem);
    return delivery_set_aside_failed(sender->daemon->db, sender->key, sender->notice_id, problem,
                                     sender->has_taken_one && failure->is_refusal);
}

static int record(Sender *sender, int status) {
    Failure failure;

    sender->pid = 0;
    if (status == 0)
        return record_taken(sender);
    read_failure(sender, status, &failure);
    sender->limited_until = time_monotonic() + failure.retry_after;
    switch (sender->kind) {
    case TRY_IN_ORDER:
        return record_failure_in_order(sender, &failure);
    case TRY_ASIDE:
        return record_failure_aside(sender, &failure);
    case TRY_AHEAD:
        break;
    }
    return 0;
}

static int send_notice(Sender *sender, const Notice *notice, TryKind kind) {
    sender->notice_id = notice->id;
    sender->kind = kind;
    closep(&sender->outcome);
    sender->outcome = memfd_create("outcome", MFD_CLOEXEC);
    sender->pid = sender->outcome < 0 ? negative_errno()
                                      : notify_start(&sender->daemon->config, sender->receiver, notice->event,
                                                     sender->outcome);
    if (sender->pid > 0)
        return true;
    /* No child will wake us. */
    sender->next_try = time_monotonic();
    return record(sender, sender->pid) ?: true;
}

static int send_in_order(Sender *sender, const Notice *first) {
    int64_t newest_id;

    const int r = notice_newest(sender->daemon->db, &newest_id);
    if (r < 0)
        return r;
    /* A new notice cuts the wait short, since the receiver may well take it. */
    if (sender->backoff.failures > 0 &&
        (sender->once || (newest_id == sender->newest_id && time_monotonic() < sender->backoff.not_before)))
        return wait_until(sender, sender->backoff.not_before);
    sender->newest_id = newest_id;
    return send_notice(sender, first, TRY_IN_ORDER);
}

static int send_aside(Sender *sender) {
    CLEANUP(notice_done) Notice notice = { 0 };
    Backoff *backoff = &sender->aside_backoff;
    Db *db = sender->daemon->db;

    int r = delivery_next_aside(db, sender->key, sender->aside_after_id, &notice);
    if (r == -ENOENT && sender->aside_after_id > 0) {
        back_off(backoff, ASIDE_RETRY_MAX);
        sender->aside_after_id = 0;
        sender->has_taken_one = false;
        r = delivery_next_aside(db, sender->key, 0, &notice);
    }
    if (r == -ENOENT)
        *backoff = (Backoff){ 0 };
    if (r < 0)
        return r == -ENOENT ? false : r;
    if (backoff->failures > 0 && (sender->once || time_monotonic() < backoff->not_before))
        return wait_until(sender, backoff->not_before);
    sender->aside_after_id = notice.id;
    return send_notice(sender, &notice, TRY_ASIDE);
}

static int send_next(Sender *sender) {
    CLEANUP(notice_done) Notice first = { 0 };
    Db *db = sender->daemon->db;

    if (time_monotonic() < sender->limited_until)
        return wait_until(sender, sender->limited_until);
    int r = delivery_next(db, sender->key, &first);
    /* Another notifyd may have got further meanwhile. */
    while (r == 0 && sender->ahead_tried < sender->ahead.count) {
        const Notice *later = &sender->ahead.items[sender->ahead_tried++];
        if (later->id > first.id)
            return send_notice(sender, later, TRY_AHEAD);
    }
    if (r != -ENOENT)
        return r ?: send_in_order(sender, &first);

    /* What has failed may also have been pruned. */
    sender->backoff = (Backoff){ 0 };
    return delivery_set_problem(db, sender->key, NULL) ?: send_aside(sender);
}

/* fuzz-tracker stores why it has failed. */
static int record_for_tracker(Sender *sender, int status) {
    Db *db = sender->daemon->db;
    int64_t since;

    sender->pid = 0;
    if (status == 0) {
        sender->backoff = (Backoff){ 0 };
        return delivery_set_problem(db, sender->key, NULL);
    }
    note_failure(sender);
    const int r = delivery_problem_since(db, sender->key, &since);
    if (r < 0 || since != ABSENT)
        return r;
    return delivery_set_problem(db, sender->key, "fuzz-tracker has failed; the log of notifyd says why");
}

/* A notice only marks an issue as due, so one that has to wait holds up no other. */
static int run_tracker(Sender *sender) {
    const Daemon *daemon = sender->daemon;
    int64_t due_at = ABSENT;

    const int r = tracker_take_notices(daemon->db, sender->receiver, sender->key)
                      ?: tracker_next_due(&daemon->config, daemon->db, sender->receiver, &due_at);
    if (r < 0 || due_at == ABSENT)
        return r ?: delivery_set_problem(daemon->db, sender->key, NULL);
    /* The first run does not wait: the configuration may be new, and allow what had to. */
    const int64_t next_try = MAX(time_monotonic() + due_at - time_now(), sender->backoff.not_before);
    if (sender->has_run && (sender->once || time_monotonic() < next_try))
        return wait_until(sender, next_try);

    sender->has_run = true;
    sender->pid = tracker_start(&daemon->config, sender->receiver);
    return sender->pid > 0 ? true : record_for_tracker(sender, sender->pid) ?: true;
}

int sender_advance(Sender *sender) {
    const bool is_tracker = receiver_is_tracker(sender->receiver);

    sender->next_try = INT64_MAX;
    if (sender->pid > 0) {
        const int status = process_poll(sender->pid);
        if (status == -EAGAIN)
            return true;
        const int r = is_tracker ? record_for_tracker(sender, status) : record(sender, status);
        if (r < 0)
            return r;
    }
    return is_tracker ? run_tracker(sender) : send_next(sender);
}
