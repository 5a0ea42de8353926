#include "db/mend.h"

#include "db/query.h"

typedef struct Script {
    char *sql;
} Script;

static const Column columns[] = { PRIVATE(Script, sql, TEXT), { 0 } };
static const RowType type = { sizeof(Script), columns };

int mend_begin(Db *db) {
    return db_execute(db, "DROP INDEX campaign_live");
}

int mend_campaigns(Db *db) {
    return db_execute(
        db, "UPDATE campaign SET (state, exit_reason, stopped_by, ended_at, changed_at)"
            " = (last.state, last.reason, last.actor, last.time, last.time), reserved = 0, request = NULL"
            " FROM change AS last WHERE ended_at IS NULL AND last.state IN ('completed', 'failed')"
            " AND last.id = (SELECT max(id) FROM change WHERE campaign_id = campaign.id);"

            "UPDATE campaign SET state = 'completed', exit_reason = 'stopped', ended_at = changed_at,"
            " reserved = 0, request = NULL WHERE ended_at IS NULL"
            " AND id < (SELECT max(id) FROM campaign AS other WHERE other.instance = campaign.instance);"

            "CREATE UNIQUE INDEX campaign_live ON campaign (instance) WHERE ended_at IS NULL");
}

int mend_references(Db *db) {
    return db_execute(
        db,
        "INSERT OR IGNORE INTO bug (id, status) SELECT bug_id, 'new' FROM example;"
        "UPDATE bug SET merged_into = NULL WHERE merged_into NOT IN (SELECT id FROM bug);"
        "UPDATE example SET build_id = NULL WHERE build_id NOT IN (SELECT id FROM build);"
        "UPDATE example SET campaign_id = NULL WHERE campaign_id NOT IN (SELECT id FROM campaign);"
        "UPDATE OR IGNORE crash SET campaign_id = NULL WHERE campaign_id NOT IN (SELECT id FROM campaign);"
        "UPDATE lane SET example_id = NULL, stamp = NULL, agreements = 0"
        " WHERE example_id NOT NULL AND example_id NOT IN (SELECT id FROM example)");
}

/* Dropping a row may leave others without theirs, so this goes on until none is left. */
int mend_drop_orphans(Db *db, int64_t *count) {
    Script deletes = { 0 };

    int r = db_row(
        db, &type, &deletes,
        "SELECT group_concat(format('DELETE FROM %s WHERE %s NOT IN (SELECT id FROM %s) AND %s NOT NULL',"
        " t.name, k.\"from\", k.\"table\", k.\"from\"), ';') AS sql"
        " FROM sqlite_schema AS t, pragma_foreign_key_list(t.name) AS k WHERE t.type = 'table'");
    for (int64_t dropped = 1; r == 0 && dropped > 0; *count += dropped) {
        const int64_t before = sqlite3_total_changes64(db->handle);
        r = db_execute(db, deletes.sql);
        dropped = sqlite3_total_changes64(db->handle) - before;
    }
    row_done(&type, &deletes);
    return r;
}

int mend_counts(Db *db) {
    return db_execute(
        db, "UPDATE campaign SET crash_count = (SELECT count(*) FROM crash WHERE campaign_id = campaign.id),"
            " attempt_count = max(attempt_count,"
            "  (SELECT ifnull(max(number), 0) FROM attempt WHERE campaign_id = campaign.id));"

            "UPDATE tally SET count = 0 WHERE name IN ('crash', 'leak', 'timeout', 'oom', 'slow');"
            "INSERT INTO tally (target, name, count, last_at)"
            " SELECT target, kind, count(*), max(discovered_at) FROM crash WHERE true GROUP BY 1, 2"
            " ON CONFLICT DO UPDATE SET count = excluded.count;"

            "UPDATE hit SET count = 0;"
            "INSERT INTO hit (example_id, target, count, first_at, last_at, lost_time)"
            " SELECT example_id, target, count(*), min(discovered_at), max(discovered_at), 0 FROM crash"
            " WHERE example_id NOT NULL GROUP BY 1, 2 ON CONFLICT DO UPDATE SET count = excluded.count");
}
