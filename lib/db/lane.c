#include "db/lane.h"

#include "db/query.h"

static const Column columns[] = {
    PRIVATE(Lane, id, INTEGER),
    PRIVATE(Lane, target, TEXT),
    PRIVATE(Lane, kind, TEXT),
    PRIVATE(Lane, hint, INTEGER),
    PRIVATE(Lane, replays, INTEGER),
    PRIVATE(Lane, next_at, TIME),
    PRIVATE(Lane, signature, TEXT),
    PRIVATE(Lane, shape, TEXT),
    PRIVATE(Lane, build_id, INTEGER),
    PRIVATE(Lane, stamp, TEXT),
    PRIVATE(Lane, example_id, INTEGER),
    PRIVATE(Lane, agreements, INTEGER),
    PRIVATE(Lane, mixed, BOOL),
    PRIVATE(Lane, cost, SPAN),
    PRIVATE(Lane, hits, INTEGER),
    PRIVATE(Lane, oldest_id, INTEGER),
    PRIVATE(Lane, newest_id, INTEGER),
    PRIVATE(Lane, kind_replayed, BOOL),
    PRIVATE(Lane, signature_replayed, BOOL),
    PRIVATE(Lane, kind_has_bug, BOOL),
    PRIVATE(Lane, siblings, INTEGER),
    { 0 },
};

static const RowType type = { sizeof(Lane), columns };

DEFINE_LIST_DONE(lane, LaneList, &type)

void lane_done(Lane *lane) {
    row_done(&type, lane);
}

int lane_get(Db *db, int64_t id, Lane *lane) {
    return db_row(db, &type, lane, "SELECT * FROM lane WHERE id = ?1", INT(id));
}

int lane_find(Db *db, const Lane *wanted, Lane *lane) {
    return db_row(db, &type, lane,
                  "INSERT INTO lane (target, kind, hint, signature, shape, build_id, next_at)"
                  " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT DO UPDATE SET hint = hint RETURNING *",
                  TEXT(wanted->target), TEXT(wanted->kind), INT(wanted->hint), TEXT(wanted->signature),
                  TEXT(wanted->shape), INT(wanted->build_id), INT(time_now()));
}

int lane_save(Db *db, const Lane *lane) {
    return db_run(db,
                  "UPDATE lane SET (replays, next_at, stamp, example_id, agreements, mixed, cost, hits)"
                  " = (?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) WHERE id = ?1",
                  INT(lane->id), INT(lane->replays), INT(lane->next_at), TEXT(lane->stamp),
                  INT(lane->example_id), INT(lane->agreements), INT(lane->mixed), INT(lane->cost),
                  INT(lane->hits));
}

/* No crash is deferred for two hours. A later not_before means that the clock was set back, and is ignored.
 */
#define DUE_CRASHES                                                                                          \
    "SELECT id FROM crash INDEXED BY crash_pending WHERE lane_id = w.id AND (sorted OR NOT kind_replayed)"   \
    " AND (not_before IS NULL OR not_before <= ?1 OR not_before > ?1 + 7200000000)"                          \
    " AND NOT " IS_LISTED("id", "?3")
#define NOT_EXCEPTED "NOT " IS_LISTED("target", "?2")
#define REPLAYED_LANES " FROM lane WHERE target = w.target AND kind = w.kind AND replays > 0"

int lane_list_waiting(Db *db, const Strv *except, const Strv *busy, LaneList *list) {
    AUTO_FREE char *targets = strv_join(except, " "), *ids = strv_join(busy, " ");
    return db_rows(
        db, &type, list,
        /* It jumps through the index from one lane that has a crash to the next. */
        "WITH RECURSIVE used (previous) AS (SELECT 0 UNION ALL"
        "  SELECT (SELECT min(lane_id) FROM crash WHERE lane_id > previous) FROM used WHERE previous NOT NULL),"
        " waiting AS MATERIALIZED (SELECT *, EXISTS (SELECT 1" REPLAYED_LANES ") AS kind_replayed"
        "  FROM lane AS w WHERE id IN used AND " NOT_EXCEPTED "),"
        " due AS MATERIALIZED (SELECT *, (" DUE_CRASHES " ORDER BY id) AS oldest_id,"
        "  (" DUE_CRASHES " ORDER BY id DESC) AS newest_id FROM waiting AS w)"
        " SELECT *, EXISTS (SELECT 1" REPLAYED_LANES " AND signature = w.signature) AS signature_replayed,"
        "  (SELECT count(*)" REPLAYED_LANES " AND build_id = w.build_id) AS siblings,"
        "  EXISTS (SELECT 1 FROM example WHERE target = w.target AND kind = w.kind AND passes = 0)"
        "   AS kind_has_bug"
        " FROM due AS w WHERE oldest_id IS NOT NULL",
        INT(time_now()), TEXT(targets), TEXT(ids));
}

int lane_prune(Db *db, int64_t before) {
    return db_run(db,
                  "DELETE FROM lane WHERE signature IS NOT NULL AND next_at < ?1"
                  " AND NOT EXISTS (SELECT 1 FROM crash WHERE lane_id = lane.id)",
                  INT(before));
}
