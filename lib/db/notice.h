/* The table notice: what people are to be told. db/delivery.h has how far each receiver has got.
 * A notice is written in the same transaction as the change that it announces. */
#pragma once

#include "db/db.h"

typedef struct Notice {
    int64_t id;
    char *event; /* one line of JSON */
} Notice;

typedef LIST_OF(Notice) NoticeList;

void notice_done(Notice *notice);
void notice_list_done(NoticeList *list);

/* Within a transaction. The event is given a notice_id, by which a receiver can know a repeat. */
int notice_add(Db *db, const json_t *event);

/* The notice with that id, or else the next one; or -ENOENT. */
int notice_get_from(Db *db, int64_t id, Notice *notice);

/* A few of those after that id, oldest first: the next three, the newest, and two by chance. */
int notice_sample_after(Db *db, int64_t id, NoticeList *list);

/* The id of the newest notice, or ABSENT. No id is used twice. */
int notice_newest(Db *db, int64_t *ret_id);

int notice_prune(Db *db, int64_t before);
