/* The tables notice and delivery: what people are to be told, and how far each receiver has got.
 * A notice is written in the same transaction as the change that it announces. */
#pragma once

#include "db/db.h"

typedef struct Notice {
    int64_t id;
    char *event; /* one line of JSON */
} Notice;

void notice_done(Notice *notice);

/* Within a transaction. The event is given a notice_id, by which a receiver can know a repeat. */
int notice_add(Db *db, const json_t *event);

/* The oldest notice that the receiver has not had, or -ENOENT. A new receiver starts with the notices that
 * no other has had. The first receiver of all starts with those of the last day. */
int notice_next(Db *db, const char *receiver, Notice *notice);
int notice_set_delivered(Db *db, const char *receiver, int64_t id);

/* The id of the newest notice, or ABSENT. No id is used twice. */
int notice_newest(Db *db, int64_t *ret_id);

int notice_prune(Db *db, int64_t before);
