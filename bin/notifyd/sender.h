/* Sends the notices to one receiver. Each has its own sender, so a receiver that is down delays no other.
 *
 * A failure does not say whether the receiver or the notice is at fault: a webhook may answer 403 to a
 * revoked URL, or to one word in a text. Only another notice can tell. So while the first of the queue fails,
 * a few later ones are tried out of turn. If the receiver takes none, all wait in their order. If it takes
 * one, those before it are set aside, and are tried again when there is nothing else to send. */
#pragma once

#include "control/daemon.h"
#include "db/notice.h"

/* Tries that fail one after the other, and the wait that they have earned. */
typedef struct Backoff {
    unsigned failures;
    int64_t not_before; /* by the monotonic clock */
} Backoff;

typedef enum TryKind {
    TRY_IN_ORDER, /* the first of the queue */
    TRY_AHEAD,
    TRY_ASIDE,
} TryKind;

typedef struct Sender {
    const Daemon *daemon;
    const Receiver *receiver;
    char *key;
    bool once;        /* what has failed is not tried again */
    int64_t next_try; /* by the monotonic clock; INT64_MAX if none is planned */
    Backoff backoff;

    /* The try that is under way, if pid is positive. */
    pid_t pid;
    int outcome; /* the file to which fuzz-notify prints it */
    int64_t notice_id;
    TryKind kind;

    int64_t limited_until; /* by the monotonic clock: the receiver has asked for no request before then */
    int64_t newest_id;     /* of all notices, at the last try in order */
    NoticeList ahead;      /* to try out of turn */
    size_t ahead_tried;

    /* A pass tries each notice that is set aside. */
    Backoff aside_backoff;
    int64_t aside_after_id; /* how far this pass has got */
    bool has_taken_one;     /* since the last pass ended; so a failure in this one is the notice's fault */

    bool has_run; /* fuzz-tracker has, for a tracker */
} Sender;

/* Borrows daemon and receiver. */
Sender sender_new(const Daemon *daemon, const Receiver *receiver, bool once);

/* Waits for a try that is under way, or its notice would be sent twice. */
void sender_done(Sender *sender);

/* Collects the result of the last try, and starts the next. Returns whether there is more to do, or an error
 * of the database. */
int sender_advance(Sender *sender);

/* Whether a notice waits that the receiver has failed to take. */
bool sender_has_failed(const Sender *sender);
