#include "db/measurement.h"

#include "db/query.h"

static const Column columns[] = {
    PUBLIC(Measurement, time, TIME),
    PUBLIC(Measurement, measured_edges, INTEGER),
    PUBLIC(Measurement, total_edges, INTEGER),
    PUBLIC(Measurement, unseen_counters, INTEGER),
    PUBLIC(Measurement, measured_functions, INTEGER),
    PUBLIC(Measurement, total_functions, INTEGER),
    PUBLIC(Measurement, measured_inputs, INTEGER),
    PUBLIC(Measurement, failed_inputs, INTEGER),
    { 0 },
};

static const Column function_columns[] = {
    PUBLIC_AS(Function, name, TEXT, "function"),
    PUBLIC(Function, file, TEXT),
    { 0 },
};

static const RowType type = { sizeof(Measurement), columns };
static const RowType function_type = { sizeof(Function), function_columns };

DEFINE_LIST_DONE(measurement, MeasurementList, &type)
DEFINE_LIST_DONE(function, FunctionList, &function_type)

json_t *measurement_to_json(const Measurement *measurement) {
    return row_to_json(&type, measurement);
}

json_t *function_to_json(const Function *function) {
    return row_to_json(&function_type, function);
}

/* Beyond MEASUREMENTS_MAX, removes the one whose neighbours are closest in time: never the first or last. */
static int thin(Db *db, int64_t campaign_id) {
    return db_run(db,
                  "DELETE FROM measurement WHERE campaign_id = ?1 AND time = (SELECT time FROM"
                  " (SELECT time, lead(time) OVER w - lag(time) OVER w AS gap, count(*) OVER () AS count"
                  "  FROM measurement WHERE campaign_id = ?1 WINDOW w AS (ORDER BY time))"
                  " WHERE gap IS NOT NULL AND count > ?2 ORDER BY gap, time LIMIT 1)",
                  INT(campaign_id), INT(MEASUREMENTS_MAX));
}

int measurement_record(Db *db, int64_t campaign_id, const Measurement *m) {
    int r = db_run(db, "INSERT OR REPLACE INTO measurement VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                   INT(campaign_id), INT(m->time), INT(m->measured_edges), INT(m->total_edges),
                   INT(m->measured_functions), INT(m->total_functions), INT(m->measured_inputs),
                   INT(m->failed_inputs), INT(m->unseen_counters));
    if (r == 0)
        r = thin(db, campaign_id);
    if (r == 0)
        r = db_run(db,
                   "DELETE FROM reach WHERE campaign_id ="
                   " (SELECT id FROM campaign WHERE id = ?1 AND measured_at < ?2)",
                   INT(campaign_id), INT(m->time));
    if (r == 0)
        r = db_run(db,
                   "UPDATE campaign SET reach_known = reach_known AND measured_at = ?2, measured_at = ?2,"
                   " measured_edges = ?3, total_edges = ?4, measured_functions = ?5, total_functions = ?6,"
                   " unseen_counters = ?7 WHERE id = ?1 AND ifnull(measured_at, 0) <= ?2",
                   INT(campaign_id), INT(m->time), INT(m->measured_edges), INT(m->total_edges),
                   INT(m->measured_functions), INT(m->total_functions), INT(m->unseen_counters));
    return r ?: db_changed(db);
}

int measurement_list(Db *db, int64_t campaign_id, MeasurementList *list) {
    return db_rows(db, &type, list, "SELECT * FROM measurement WHERE campaign_id = ?1 ORDER BY time",
                   INT(campaign_id));
}

int reach_add(Db *db, int64_t campaign_id, const char *name, const char *file) {
    const int r =
        db_run(db, "INSERT OR IGNORE INTO function (name, file) VALUES (?1, ?2)", TEXT(name), TEXT(file));
    if (r < 0)
        return r;
    return db_run(db, "INSERT OR IGNORE INTO reach SELECT ?1, id FROM function WHERE name = ?2 AND file = ?3",
                  INT(campaign_id), TEXT(name), TEXT(file));
}

int reach_complete(Db *db, int64_t campaign_id) {
    int r = db_run(db, "UPDATE campaign SET reach_known = 1 WHERE id = ?1", INT(campaign_id));
    if (r == 0)
        r = db_run(db,
                   "UPDATE campaign SET reach_known = 0 WHERE reach_known AND id IN (SELECT id FROM campaign"
                   " WHERE target = (SELECT target FROM campaign WHERE id = ?1) AND measured_at IS NOT NULL"
                   " ORDER BY measured_at DESC LIMIT -1 OFFSET ?2)",
                   INT(campaign_id), INT(REACH_CAMPAIGNS));
    if (r == 0)
        r = db_run(db,
                   "DELETE FROM reach WHERE campaign_id IN (SELECT id FROM campaign"
                   " WHERE target = (SELECT target FROM campaign WHERE id = ?1) AND NOT reach_known)",
                   INT(campaign_id));
    if (r < 0)
        return r;
    return db_run(db, "DELETE FROM function WHERE NOT EXISTS (SELECT 1 FROM reach WHERE function_id = id)");
}

int reach_list_beyond(Db *db, int64_t campaign_id, int64_t other_id, FunctionList *list) {
    return db_rows(
        db, &function_type, list,
        "SELECT name, file FROM function WHERE id IN (SELECT function_id FROM reach WHERE campaign_id = ?1"
        " EXCEPT SELECT function_id FROM reach WHERE campaign_id = ?2) ORDER BY file, name",
        INT(campaign_id), INT(other_id));
}
