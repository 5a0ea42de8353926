#include "db/alert.h"

#include "db/query.h"

static const Column columns[] = {
    PUBLIC(Alert, id, INTEGER),   PUBLIC(Alert, received_at, TIME), PUBLIC(Alert, status, TEXT),
    PUBLIC(Alert, name, TEXT),    PUBLIC(Alert, target, TEXT),      PUBLIC(Alert, starts_at, TIME),
    PUBLIC(Alert, ends_at, TIME), PUBLIC(Alert, alert, JSON),       { 0 },
};

static const RowType type = { sizeof(Alert), columns };

DEFINE_LIST_DONE(alert, AlertList, &type)

json_t *alert_to_json(const Alert *alert) {
    return row_to_json(&type, alert);
}

static int insert(Db *db, const json_t *alert) {
    const json_t *labels = json_object_get(alert, "labels");
    AUTO_FREE char *whole = json_format(alert);

    return db_run(db,
                  "INSERT INTO alert (received_at, status, name, target, starts_at, ends_at, alert)"
                  " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
                  INT(time_now()), TEXT(json_get_text(alert, "status")),
                  TEXT(json_get_text(labels, "alertname")), TEXT(json_get_text(labels, "target")),
                  INT(json_get_time(alert, "startsAt")), INT(json_get_time(alert, "endsAt")), TEXT(whole));
}

int alert_record_all(Db *db, const json_t *alerts) {
    int r = db_begin(db, TRANSACTION_DURABLE);
    for (size_t i = 0; r == 0 && i < json_array_size(alerts); i++)
        r = insert(db, json_array_get(alerts, i));
    return db_end(
        db,
        r ?: db_run(db, "DELETE FROM alert WHERE id <= (SELECT max(id) FROM alert) - ?1", INT(ALERTS_MAX)));
}

int alert_list_before(Db *db, int64_t before, int64_t limit, AlertList *list) {
    return db_rows(db, &type, list, "SELECT * FROM alert WHERE id < ?1 ORDER BY id DESC LIMIT ?2",
                   BEFORE(before), INT(limit));
}
