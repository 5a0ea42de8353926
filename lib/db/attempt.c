#include "db/attempt.h"

#include "db/change.h"
#include "db/query.h"
#include "policy/lever.h"

enum {
    ATTEMPTS_KEPT = 1000,
    TRIM_INTERVAL = 100,
};

static const Column columns[] = {
    PRIVATE(Attempt, campaign_id, INTEGER),
    PUBLIC_AS(Attempt, number, INTEGER, "attempt"),
    PUBLIC(Attempt, started_at, TIME),
    PUBLIC(Attempt, ended_at, TIME),
    PUBLIC(Attempt, exit_status, INTEGER),
    ENUM(Attempt, reason, "reason", reason_names),
    PUBLIC(Attempt, detail, TEXT),
    PRIVATE(Attempt, disk_was_full, BOOL),
    PRIVATE(Attempt, logged, BOOL),
    PUBLIC_AS(Attempt, workers, INTEGER, "fork_workers"),
    PUBLIC(Attempt, variant, TEXT),
    PUBLIC(Attempt, levers, JSON),
    PRIVATE(Attempt, build_id, INTEGER),
    PUBLIC(Attempt, program, TEXT),
    PUBLIC(Attempt, digest, TEXT),
    PUBLIC(Attempt, modules, TEXT),
    PUBLIC(Attempt, build_args, JSON),
    PUBLIC(Attempt, revision, TEXT),
    { 0 },
};

static const RowType type = { sizeof(Attempt), columns };

#define SELECT_ATTEMPTS                                                                                      \
    "SELECT attempt.*, name AS program, digest, nullif(modules, '') AS modules, build_args,"                 \
    " nullif(revision, '') AS revision"                                                                      \
    " FROM attempt JOIN build ON build.id = build_id WHERE campaign_id = ?1"
/* It jumps through the index from one kind to the next, and so reads no attempt that repeats one. */
#define FIRST_OF_EACH_KIND                                                                                   \
    "(WITH RECURSIVE found (first, kind) AS (SELECT 0, '' UNION ALL"                                         \
    "  SELECT number, " ATTEMPT_KIND " FROM found JOIN attempt ON campaign_id = ?1 AND number ="             \
    "   (SELECT number FROM attempt WHERE campaign_id = ?1 AND " ATTEMPT_KIND " > kind"                      \
    "    ORDER BY " ATTEMPT_KIND ", number LIMIT 1))"                                                        \
    " SELECT first FROM found)"
#define LAST_NUMBER "(SELECT attempt_count FROM campaign WHERE id = ?1)"

DEFINE_LIST_DONE(attempt, AttemptList, &type)

void attempt_done(Attempt *attempt) {
    row_done(&type, attempt);
}

json_t *attempt_to_json(const Attempt *attempt) {
    return row_to_json(&type, attempt);
}

static char *format_levers(unsigned levers) {
    AUTO_JSON json_t *names = must_have(json_array());
    for (Lever lever = 0; lever < LEVER_COUNT; lever++)
        if (levers & LEVER_BIT(lever))
            (void) json_array_append_new(names, json_string(lever_names[lever]));
    return json_format(names);
}

/* A live campaign may make any number of attempts. Triage asks which one found an artifact, so those stay
 * that were made since the oldest that still waits. */
static int trim(Db *db, int64_t campaign_id) {
    return db_run(db,
                  "DELETE FROM attempt WHERE campaign_id = ?1 AND number <= " LAST_NUMBER " - ?2"
                  " AND number NOT IN " FIRST_OF_EACH_KIND
                  " AND ended_at < (SELECT ifnull(min(discovered_at), ?3) FROM crash"
                  "  WHERE campaign_id = ?1 AND lane_id IS NOT NULL)",
                  INT(campaign_id), INT(ATTEMPTS_KEPT), INT(INT64_MAX));
}

int attempt_begin(Db *db, int64_t campaign_id, const NewAttempt *attempt, int64_t *ret_number) {
    AUTO_FREE char *levers = format_levers(attempt->levers);
    int64_t build_id = ABSENT;

    int r = db_begin(db, TRANSACTION_DURABLE);
    if (r == 0)
        r = build_record(db, attempt->build, &build_id);
    if (r == 0)
        r = db_integer(db, ret_number,
                       "UPDATE campaign SET attempt_count = attempt_count + 1, rss_limit = ?2"
                       " WHERE id = ?1 RETURNING attempt_count",
                       INT(campaign_id), INT(attempt->rss_limit));
    if (r == 0)
        r = db_run(db,
                   "INSERT INTO attempt (campaign_id, number, build_id, workers, started_at, variant, levers)"
                   " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
                   INT(campaign_id), INT(*ret_number), INT(build_id), INT(attempt->workers), INT(time_now()),
                   TEXT(attempt->variant), TEXT(levers));
    if (r == 0 && *ret_number % TRIM_INTERVAL == 0)
        r = trim(db, campaign_id) ?: change_prune(db, campaign_id, ATTEMPTS_KEPT);
    return db_end(db, r);
}

int attempt_end(Db *db, int64_t campaign_id, int64_t number, const AttemptEnd *end) {
    return db_run(
        db,
        "UPDATE attempt SET ended_at = ?3, exit_status = ?4, reason = ?5, detail = ?6, disk_was_full = ?7"
        " WHERE campaign_id = ?1 AND number = ?2 AND ended_at IS NULL",
        INT(campaign_id), INT(number), INT(end->time), INT(end->exit_status), TEXT(reason_names[end->reason]),
        TEXT(end->detail), INT(end->disk_was_full));
}

int attempt_set_logged(Db *db, int64_t campaign_id, int64_t number) {
    db_ring_campaign(db, campaign_id);
    return db_run(db, "UPDATE attempt SET logged = 1 WHERE campaign_id = ?1 AND number = ?2",
                  INT(campaign_id), INT(number));
}

int attempt_get_at(Db *db, int64_t campaign_id, int64_t time, Attempt *attempt) {
    return db_row(db, &type, attempt, SELECT_ATTEMPTS " AND started_at <= ?2 ORDER BY number DESC LIMIT 1",
                  INT(campaign_id), INT(time));
}

int attempt_get_last(Db *db, int64_t campaign_id, Attempt *attempt) {
    return db_row(db, &type, attempt, SELECT_ATTEMPTS " AND number = " LAST_NUMBER, INT(campaign_id));
}

int attempt_list(Db *db, int64_t campaign_id, int64_t limit, AttemptList *list) {
    return db_rows(db, &type, list,
                   SELECT_ATTEMPTS " AND number > ifnull(" LAST_NUMBER " - ?2, 0) ORDER BY number",
                   INT(campaign_id), INT(limit));
}

int attempt_list_distinct(Db *db, int64_t campaign_id, AttemptList *list) {
    return db_rows(db, &type, list, SELECT_ATTEMPTS " AND number IN " FIRST_OF_EACH_KIND " ORDER BY number",
                   INT(campaign_id));
}

int attempt_prune(Db *db, int64_t campaign_id) {
    return db_run(db,
                  "DELETE FROM attempt WHERE campaign_id = ?1 AND number <= " LAST_NUMBER " - 10"
                  " AND number NOT IN " FIRST_OF_EACH_KIND,
                  INT(campaign_id));
}
