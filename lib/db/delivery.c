/* The table delivery has the last notice that each receiver has taken. The table refusal has the notices that
 * are set aside for it, and counts how often it has refused each since. */
#include "db/delivery.h"

#include "db/query.h"

#define HAS_LEFT_1 "receiver NOT IN (SELECT value FROM json_each(?1))"

static const Column columns[] = {
    PRIVATE(StuckReceiver, key, TEXT),
    PRIVATE(StuckReceiver, problem, TEXT),
    PRIVATE(StuckReceiver, since, TIME),
    PRIVATE(StuckReceiver, is_given_up, BOOL),
    { 0 },
};

static const RowType type = { sizeof(StuckReceiver), columns };

DEFINE_LIST_DONE(stuck_receiver, StuckReceiverList, &type)

static int get_last_taken(Db *db, const char *key, int64_t *ret_id) {
    return db_integer(db, ret_id, "SELECT notice_id FROM delivery WHERE receiver = ?1", TEXT(key));
}

/* Its queue begins after the notice start, or with ABSENT where any new receiver's does. */
static int add_receiver(Db *db, const char *key, int64_t start) {
    return db_run(db,
                  "INSERT OR IGNORE INTO delivery (receiver, notice_id, delivered) VALUES (?1, coalesce(?2,"
                  " (SELECT max(notice_id) FROM delivery WHERE delivered),"
                  " (SELECT min(notice_id) FROM delivery),"
                  " (SELECT max(id) FROM notice WHERE time < ?3), 0), 0)",
                  TEXT(key), INT(start), INT(time_now() - DAY));
}

int delivery_next(Db *db, const char *key, Notice *notice) {
    int64_t last;

    int r = get_last_taken(db, key, &last);
    if (r == 0 && last == ABSENT)
        r = add_receiver(db, key, ABSENT) ?: get_last_taken(db, key, &last);
    return r ?: notice_get_from(db, last + 1, notice);
}

int delivery_next_aside(Db *db, const char *key, int64_t after_id, Notice *notice) {
    int64_t id;

    const int r = db_integer(db, &id,
                             "SELECT min(notice_id) FROM refusal JOIN notice ON notice.id = notice_id"
                             " WHERE receiver = ?1 AND notice_id > ?2 AND count < ?3",
                             TEXT(key), INT(after_id), INT(REFUSALS_MAX));
    return r ?: id == ABSENT ? -ENOENT : notice_get_from(db, id, notice);
}

int delivery_set_taken(Db *db, const char *key, int64_t notice_id) {
    int r = db_begin(db, TRANSACTION_LIGHT);
    r = r
            ?: db_run(
                   db,
                   "INSERT OR IGNORE INTO refusal (receiver, notice_id, since) SELECT ?1, id, ?3 FROM notice"
                   " WHERE id > (SELECT notice_id FROM delivery WHERE receiver = ?1) AND id < ?2",
                   TEXT(key), INT(notice_id), INT(time_now()));
    r = r
            ?: db_run(db, "DELETE FROM refusal WHERE receiver = ?1 AND notice_id = ?2", TEXT(key),
                      INT(notice_id));
    r = r
            ?: db_run(db,
                      "INSERT INTO delivery (receiver, notice_id, delivered) VALUES (?1, ?2, 1)"
                      " ON CONFLICT DO UPDATE SET notice_id = max(notice_id, ?2), delivered = 1",
                      TEXT(key), INT(notice_id));
    return db_end(db, r);
}

int delivery_set_aside_failed(Db *db, const char *key, int64_t notice_id, const char *problem,
                              bool is_refusal) {
    return db_run(
        db, "UPDATE refusal SET problem = ?3, count = count + ?4 WHERE receiver = ?1 AND notice_id = ?2",
        TEXT(key), INT(notice_id), TEXT(problem), INT(is_refusal));
}

int delivery_set_problem(Db *db, const char *key, const char *problem) {
    int64_t differs;

    /* Look first, so that the usual case takes no lock. */
    const int r = db_integer(db, &differs, "SELECT 1 FROM delivery WHERE receiver = ?1 AND problem IS NOT ?2",
                             TEXT(key), TEXT(problem));
    if (r < 0 || differs == ABSENT)
        return r;
    return db_run(db,
                  "UPDATE delivery SET problem = ?2,"
                  " problem_since = iif(?2 IS NULL, NULL, ifnull(problem_since, ?3)) WHERE receiver = ?1",
                  TEXT(key), TEXT(problem), INT(time_now()));
}

int delivery_problem_since(Db *db, const char *key, int64_t *ret_time) {
    return db_integer(db, ret_time, "SELECT problem_since FROM delivery WHERE receiver = ?1", TEXT(key));
}

/* No notice has the id 0, so nothing is tried again for this row. */
int delivery_set_tracker_refusal(Db *db, const char *key, const char *problem) {
    return db_run(db, "INSERT OR REPLACE INTO refusal VALUES (?1, 0, ?3, 1, ?2)", TEXT(key), TEXT(problem),
                  INT(time_now()));
}

/* configured is a JSON array of keys. */
static int add_heir(Db *db, const char *configured, const char *key) {
    int64_t start;

    int r = db_integer(db, &start,
                       "SELECT min(notice_id) FROM delivery WHERE " HAS_LEFT_1 " AND problem IS NOT NULL",
                       TEXT(configured));
    r = r ?: add_receiver(db, key, start);
    return r
               ?: db_run(db,
                         "INSERT OR IGNORE INTO refusal (receiver, notice_id, since)"
                         " SELECT ?2, notice_id, ?3 FROM refusal WHERE " HAS_LEFT_1
                         " AND notice_id <= (SELECT notice_id FROM delivery WHERE receiver = ?2)",
                         TEXT(configured), TEXT(key), INT(time_now()));
}

static int add_heirs(Db *db, const char *configured, const Strv *keys) {
    int r = 0;

    STRV_FOREACH (key, keys)
        r = r ?: add_heir(db, configured, key);
    /* So that it is inherited only once. */
    r = r ?: db_run(db, "DELETE FROM refusal WHERE " HAS_LEFT_1, TEXT(configured));
    return r
               ?: db_run(db, "UPDATE delivery SET problem = NULL, problem_since = NULL WHERE " HAS_LEFT_1,
                         TEXT(configured));
}

int delivery_inherit(Db *db, const Strv *configured, const Strv *heirs) {
    AUTO_FREE char *list = json_format_strv(configured);
    CLEANUP(strv_done) Strv new_keys = { 0 };

    STRV_FOREACH (key, heirs) {
        int64_t last;
        const int r = get_last_taken(db, key, &last);
        if (r < 0)
            return r;
        if (last == ABSENT)
            strv_add(&new_keys, key);
    }
    if (new_keys.count == 0)
        return 0;
    return db_end(db, db_begin(db, TRANSACTION_LIGHT) ?: add_heirs(db, list, &new_keys));
}

int delivery_prune(Db *db, int64_t before) {
    return db_run(db, "DELETE FROM refusal WHERE since < ?1", INT(before));
}

int delivery_list_stuck(Db *db, StuckReceiverList *list) {
    /* With min(), SQLite takes the other columns from the row that has the minimum: the receiver's own, or
     * else that of a notice which is still tried. */
    return db_rows(db, &type, list,
                   "SELECT receiver AS key, problem, since, min(rank) = 2 AS is_given_up FROM ("
                   " SELECT receiver, problem, problem_since AS since, 0 AS rank FROM delivery UNION ALL"
                   " SELECT receiver, problem, since, iif(notice_id = 0 OR count >= ?2, 2, 1) FROM refusal"
                   " WHERE since > ?1) WHERE problem IS NOT NULL GROUP BY receiver ORDER BY since",
                   INT(time_now() - DAY), INT(REFUSALS_MAX));
}
