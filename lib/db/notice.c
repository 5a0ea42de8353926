#include "db/notice.h"

#include "db/delivery.h"
#include "db/query.h"

static const Column columns[] = { PRIVATE(Notice, id, INTEGER), PRIVATE(Notice, event, TEXT), { 0 } };
static const RowType type = { sizeof(Notice), columns };

DEFINE_LIST_DONE(notice, NoticeList, &type)

void notice_done(Notice *notice) {
    row_done(&type, notice);
}

int notice_add(Db *db, const json_t *event) {
    AUTO_FREE char *text = json_format(event);
    db_ring(db, NOTIFY_BELL);
    db_ring(db, BISECT_BELL);
    return db_run(db, "INSERT INTO notice (time, event) VALUES (?1, ?2)", INT(time_now()), TEXT(text));
}

#define SELECT_NOTICE "SELECT id, json_set(event, '$.notice_id', id) AS event FROM notice"

int notice_get_from(Db *db, int64_t id, Notice *notice) {
    return db_row(db, &type, notice, SELECT_NOTICE " WHERE id >= ?1 ORDER BY id LIMIT 1", INT(id));
}

int notice_sample_after(Db *db, int64_t id, NoticeList *list) {
    return db_rows(db, &type, list,
                   SELECT_NOTICE
                   " WHERE id > ?1 AND (id = (SELECT max(id) FROM notice)"
                   " OR id IN (SELECT id FROM notice WHERE id > ?1 ORDER BY id LIMIT 3)"
                   " OR id IN (SELECT id FROM notice WHERE id > ?1 ORDER BY random() LIMIT 2)) ORDER BY id",
                   INT(id));
}

int notice_newest(Db *db, int64_t *ret_id) {
    return db_integer(db, ret_id, "SELECT max(id) FROM notice");
}

int notice_prune(Db *db, int64_t before) {
    int64_t id;
    const int r =
        db_integer(db, &id, "SELECT id FROM (SELECT * FROM notice ORDER BY id LIMIT 1) WHERE time < ?1",
                   INT(MAX(before, 0)));
    if (r < 0 || id == ABSENT)
        return r;
    return db_run(db, "DELETE FROM notice WHERE time < ?1", INT(before)) ?: delivery_prune(db, before);
}
