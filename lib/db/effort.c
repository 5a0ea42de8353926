#include "db/effort.h"

#include "db/query.h"
#include "policy/lever.h"

enum {
    EFFORTS_KEPT = 64,
    LATEST_CRASHES = 20,
};

static const Column effort_columns[] = {
    PRIVATE(Effort, id, INTEGER),        PRIVATE(Effort, campaign_id, INTEGER),
    PRIVATE(Effort, stamp, TEXT),        PRIVATE(Effort, variant, TEXT),
    PRIVATE(Effort, levers, INTEGER),    PRIVATE(Effort, tried, INTEGER),
    PRIVATE(Effort, kept, INTEGER),      PRIVATE(Effort, forked, BOOL),
    PRIVATE(Effort, age, SPAN),          PRIVATE(Effort, cpu_time, SPAN),
    PRIVATE(Effort, run_time, SPAN),     PRIVATE(Effort, planned, SPAN),
    PRIVATE(Effort, reload_time, SPAN),  PRIVATE(Effort, edges, INTEGER),
    PRIVATE(Effort, new_edges, INTEGER), PRIVATE(Effort, late_edges, INTEGER),
    PRIVATE(Effort, new_bugs, INTEGER),  PRIVATE(Effort, failures, INTEGER),
    PRIVATE(Effort, problem, TEXT),      { 0 },
};

static const RowType effort_type = { sizeof(Effort), effort_columns };

static const Column credit_columns[] = {
    PRIVATE(Credit, target, TEXT),
    PRIVATE(Credit, kind, TEXT),
    PUBLIC(Credit, name, TEXT),
    PUBLIC(Credit, attempts, INTEGER),
    PUBLIC_AS(Credit, cpu_time, SPAN, "cpu_seconds"),
    PUBLIC(Credit, new_edges, INTEGER),
    PUBLIC(Credit, new_bugs, INTEGER),
    { 0 },
};

static const RowType credit_type = { sizeof(Credit), credit_columns };

DEFINE_LIST_DONE(credit, CreditList, &credit_type)

void history_done(History *history) {
    rows_done(&effort_type, history->items, history->count);
    *history = (History){ 0 };
}

int history_load(Db *db, const char *target, History *history) {
    return db_rows(db, &effort_type, history,
                   "SELECT * FROM effort WHERE target = ?1 AND age IS NOT NULL ORDER BY id DESC",
                   TEXT(target));
}

int effort_begin(Db *db, const char *target, Effort *effort) {
    return db_integer(
        db, &effort->id,
        "INSERT INTO effort (target, campaign_id, started_at, stamp, variant, levers, tried, kept)"
        " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) RETURNING id",
        TEXT(target), INT(effort->campaign_id), INT(time_now()), TEXT(effort->stamp), TEXT(effort->variant),
        INT(effort->levers), INT(effort->tried), INT(effort->kept));
}

static int credit_one(Db *db, int64_t effort_id, const char *kind, const char *name, const Credit *more) {
    return db_run(db,
                  "INSERT INTO credit SELECT target, ?2, ?3, ?4, ?5, ?6, ?7 FROM effort WHERE id = ?1"
                  " ON CONFLICT DO UPDATE SET attempts = attempts + ?4, cpu_time = cpu_time + ?5,"
                  " new_edges = coalesce(new_edges + ?6, ?6, new_edges), new_bugs = new_bugs + ?7",
                  INT(effort_id), TEXT(kind), TEXT(name), INT(more->attempts), INT(more->cpu_time),
                  INT(more->new_edges), INT(more->new_bugs));
}

static int credit_all(Db *db, const Effort *effort, const Credit *more) {
    int r = effort->variant[0] ? credit_one(db, effort->id, "variant", effort->variant, more) : 0;
    for (Lever lever = 0; r == 0 && lever < LEVER_COUNT; lever++)
        if (effort->levers & LEVER_BIT(lever))
            r = credit_one(db, effort->id, "lever", lever_names[lever], more);
    return r;
}

int effort_end(Db *db, const char *target, const Effort *effort) {
    int r =
        db_run(db,
               "UPDATE effort SET (forked, age, cpu_time, run_time, planned, reload_time, edges, new_edges,"
               " late_edges, failures, problem) = (?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12)"
               " WHERE id = ?1",
               INT(effort->id), INT(effort->forked), INT(effort->age), INT(effort->cpu_time),
               INT(effort->run_time), INT(effort->planned), INT(effort->reload_time), INT(effort->edges),
               INT(effort->new_edges), INT(effort->late_edges), INT(effort->failures), TEXT(effort->problem));
    if (r == 0)
        r = credit_all(db, effort,
                       &(Credit){ .attempts = 1,
                                  .cpu_time = effort->cpu_time,
                                  .new_edges = effort->estimated ? ABSENT : effort->new_edges });
    if (r < 0)
        return r;
    return db_run(db,
                  "DELETE FROM effort WHERE target = ?1"
                  " AND id <= (SELECT id FROM effort WHERE target = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?2)",
                  TEXT(target), INT(EFFORTS_KEPT));
}

int effort_add_bug(Db *db, int64_t campaign_id, int64_t time) {
    Effort effort = { 0 };

    int r = db_row(db, &effort_type, &effort,
                   "UPDATE effort SET new_bugs = new_bugs + 1 WHERE id = (SELECT max(effort.id) FROM campaign"
                   " JOIN effort USING (target) WHERE campaign.id = ?1 AND campaign_id = ?1"
                   " AND effort.started_at <= ?2) RETURNING *",
                   INT(campaign_id), INT(time));
    if (r == 0)
        r = credit_all(db, &effort, &(Credit){ .new_edges = ABSENT, .new_bugs = 1 });
    row_done(&effort_type, &effort);
    return r == -ENOENT ? 0 : r;
}

int effort_find_killer(Db *db, const char *target, int64_t *ret_bug_id) {
    return db_integer(db, ret_bug_id,
                      "SELECT bug.id FROM (SELECT id, example_id FROM crash WHERE target = ?1"
                      "  AND example_id IS NOT NULL ORDER BY id DESC LIMIT ?2) AS latest"
                      " JOIN example ON example.id = example_id JOIN bug ON bug.id = bug_id"
                      " WHERE status != 'fixed' GROUP BY bug.id ORDER BY count(*) DESC, max(latest.id) DESC",
                      TEXT(target), INT(LATEST_CRASHES));
}

json_t *credit_to_json(const Credit *credit) {
    return row_to_json(&credit_type, credit);
}

int credit_list(Db *db, const char *target, CreditList *list) {
    if (!target)
        return db_rows(db, &credit_type, list, "SELECT * FROM credit ORDER BY target, kind DESC, name");
    return db_rows(db, &credit_type, list, "SELECT * FROM credit WHERE target = ?1 ORDER BY kind DESC, name",
                   TEXT(target));
}
