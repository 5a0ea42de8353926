#include "db/notice.h"

#include "db/query.h"

static const Column columns[] = { PRIVATE(Notice, id, INTEGER), PRIVATE(Notice, event, TEXT), { 0 } };
static const RowType type = { sizeof(Notice), columns };

void notice_done(Notice *notice) {
    row_done(&type, notice);
}

int notice_add(Db *db, const json_t *event) {
    AUTO_FREE char *text = json_format(event);
    db_ring(db, NOTIFY_BELL);
    db_ring(db, BISECT_BELL);
    return db_run(db, "INSERT INTO notice (time, event) VALUES (?1, ?2)", INT(time_now()), TEXT(text));
}

/* Gives the id of the notice after which a new receiver starts. */
static int add_receiver(Db *db, const char *receiver, int64_t *ret_last) {
    const int r =
        db_integer(db, ret_last,
                   "SELECT coalesce((SELECT max(notice_id) FROM delivery WHERE delivered),"
                   " (SELECT min(notice_id) FROM delivery), (SELECT max(id) FROM notice WHERE time < ?1), 0)",
                   INT(time_now() - DAY));
    if (r < 0)
        return r;
    return db_run(db, "INSERT OR IGNORE INTO delivery VALUES (?1, ?2, 0)", TEXT(receiver), INT(*ret_last));
}

int notice_next(Db *db, const char *receiver, Notice *notice) {
    int64_t last;

    int r = db_integer(db, &last, "SELECT notice_id FROM delivery WHERE receiver = ?1", TEXT(receiver));
    if (r == 0 && last == ABSENT)
        r = add_receiver(db, receiver, &last);
    if (r < 0)
        return r;
    return db_row(db, &type, notice,
                  "SELECT id, json_set(event, '$.notice_id', id) AS event FROM notice"
                  " WHERE id > ?1 ORDER BY id LIMIT 1",
                  INT(last));
}

int notice_set_delivered(Db *db, const char *receiver, int64_t id) {
    return db_run(db, "INSERT OR REPLACE INTO delivery VALUES (?1, ?2, 1)", TEXT(receiver), INT(id));
}

int notice_newest(Db *db, int64_t *ret_id) {
    return db_integer(db, ret_id, "SELECT max(id) FROM notice");
}

int notice_prune(Db *db, int64_t before) {
    int64_t id;
    const int r =
        db_integer(db, &id, "SELECT id FROM (SELECT * FROM notice ORDER BY id LIMIT 1) WHERE time < ?1",
                   INT(MAX(before, 0)));
    return r < 0 || id == ABSENT ? r : db_run(db, "DELETE FROM notice WHERE time < ?1", INT(before));
}
