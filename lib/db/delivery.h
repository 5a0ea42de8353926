/* The tables delivery and refusal: how far each receiver has got with the notices, and what is wrong with it.
 * A receiver is named by its key; see receiver_key().
 *
 * Each has a queue: the notices after the last one that it has taken. If it takes a notice out of turn, those
 * before that one are set aside for it. They then hold up no other, and are not lost. */
#pragma once

#include "db/notice.h"

enum {
    /* A notice is given up once it has failed so often, each time after the receiver had taken another. */
    REFUSALS_MAX = 3,
};

/* Each of these gives -ENOENT if there is no such notice. */

/* The first of the queue. A new receiver starts with the notices that no other has had. The first receiver
 * of all starts with those of the last day. */
int delivery_next(Db *db, const char *key, Notice *notice);

/* The oldest after that id which is set aside, and is not given up. */
int delivery_next_aside(Db *db, const char *key, int64_t after_id, Notice *notice);

/* The receiver has taken the notice, which may be any of its queue or one that was set aside. */
int delivery_set_taken(Db *db, const char *key, int64_t notice_id);

/* For a notice that is set aside. is_refusal counts the failure against the notice. */
int delivery_set_aside_failed(Db *db, const char *key, int64_t notice_id, const char *problem,
                              bool is_refusal);

/* Why the receiver's last try has failed, or NULL if it has not. The time of the first failure is kept. */
int delivery_set_problem(Db *db, const char *key, const char *problem);
int delivery_problem_since(Db *db, const char *key, int64_t *ret_time); /* ABSENT if there is none */

/* A tracker has refused a request for good. Only the latest is kept. */
int delivery_set_tracker_refusal(Db *db, const char *key, const char *problem);

/* A receiver is often mended by changing it, as when a webhook gets a new URL, and it then has a new key. So
 * each new one among heirs takes over what the receivers that are no longer configured have failed to get. */
int delivery_inherit(Db *db, const Strv *configured, const Strv *heirs);

/* Forgets what was set aside before that time. */
int delivery_prune(Db *db, int64_t before);

typedef struct StuckReceiver {
    char *key;
    char *problem; /* a plain sentence, with no secret */
    int64_t since;
    bool is_given_up; /* what it has refused is not tried again */
} StuckReceiver;

typedef LIST_OF(StuckReceiver) StuckReceiverList;

void stuck_receiver_list_done(StuckReceiverList *list);

/* The receivers whose last try has failed, or that have refused a notice in the last day; each once. One may
 * have left the configuration since. */
int delivery_list_stuck(Db *db, StuckReceiverList *list);
