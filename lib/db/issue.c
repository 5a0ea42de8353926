#include "db/issue.h"

#include <string.h>

#include "db/query.h"
#include "digest/digest.h"

static const Column columns[] = {
    PRIVATE(Issue, bug_id, INTEGER),  PRIVATE(Issue, tracker, TEXT),       PRIVATE(Issue, marker, TEXT),
    PRIVATE(Issue, created_at, TIME), PRIVATE(Issue, filed_at, TIME),      PRIVATE(Issue, sent_at, TIME),
    PRIVATE(Issue, number, INTEGER),  PRIVATE(Issue, url, TEXT),           PRIVATE(Issue, told, TEXT),
    PRIVATE(Issue, closed, BOOL),     PRIVATE(Issue, problem, TEXT),       PRIVATE(Issue, due_at, TIME),
    PRIVATE(Issue, changes, INTEGER), PRIVATE(Issue, limited_until, TIME), { 0 },
};

static const RowType type = { sizeof(Issue), columns };

#define OF_BUG " FROM issue WHERE (bug_id = ?1 OR bug_id IN (SELECT id FROM bug WHERE merged_into = ?1))"
#define BEST_FIRST " ORDER BY filed_at IS NULL, bug_id != ?1, bug_id"

DEFINE_LIST_DONE(issue, IssueList, &type)

void issue_done(Issue *issue) {
    row_done(&type, issue);
}

/* A backup of this database gives the same bug the same marker, even if it finds the bug anew. The time at
 * which the database came into use, to the microsecond, keeps others from guessing that. */
static int derive_marker(Db *db, int64_t bug_id, char ret_marker[static SHA1_HEX_SIZE + 1]) {
    CLEANUP(issue_done) Issue seed = { 0 };

    const int r = db_row(db, &type, &seed,
                         "SELECT ifnull((SELECT min(time) FROM (SELECT min(created_at) AS time FROM campaign"
                         " UNION SELECT min(first_at) FROM hit)) || ' ' ||"
                         " (SELECT signature FROM example WHERE bug_id = ?1 ORDER BY id LIMIT 1),"
                         " hex(randomblob(12))) AS marker",
                         INT(bug_id));
    if (r == 0)
        digest_sha1(seed.marker, strlen(seed.marker), ret_marker);
    return r;
}

/* Two bugs may have one signature, as after a split, but never one marker. */
static int add_if_missing(Db *db, int64_t bug_id, const char *tracker) {
    char marker[SHA1_HEX_SIZE + 1];
    int64_t exists;

    const int r = db_integer(db, &exists, "SELECT 1 FROM issue WHERE bug_id = ?1 AND tracker = ?2",
                             INT(bug_id), TEXT(tracker));
    if (r < 0 || exists != ABSENT)
        return r;
    return derive_marker(db, bug_id, marker)
               ?: db_run(db,
                         "INSERT OR IGNORE INTO issue (bug_id, tracker, marker, created_at) VALUES (?1, ?2,"
                         " iif(EXISTS (SELECT 1 FROM issue WHERE marker = ?4 AND bug_id != ?1),"
                         " lower(hex(randomblob(20))), ?4), ?3)",
                         INT(bug_id), TEXT(tracker), INT(time_now()), TEXT(marker));
}

int issue_get(Db *db, int64_t bug_id, const char *tracker, Issue *issue) {
    return add_if_missing(db, bug_id, tracker)
               ?: db_row(db, &type, issue, "SELECT *" OF_BUG " AND tracker = ?2" BEST_FIRST, INT(bug_id),
                         TEXT(tracker));
}

int issue_get_filed(Db *db, int64_t bug_id, const char *tracker, Issue *issue) {
    return db_row(db, &type, issue,
                  "SELECT * FROM issue WHERE bug_id = ?1 AND tracker = ?2 AND number IS NOT NULL",
                  INT(bug_id), TEXT(tracker));
}

int issue_move(Db *db, const Issue *issue, const char *tracker) {
    return db_run(
        db,
        "UPDATE OR REPLACE issue SET tracker = ?3, due_at = ?4, limited_until = NULL WHERE bug_id = ?1 AND tracker = ?2",
        INT(issue->bug_id), TEXT(issue->tracker), TEXT(tracker), INT(time_now()));
}

int issue_list(Db *db, int64_t bug_id, IssueList *list) {
    return db_rows(db, &type, list, "SELECT *" OF_BUG BEST_FIRST, INT(bug_id));
}

int issue_nth_filed_at(Db *db, const char *tracker, int64_t bug_id, int64_t n, int64_t *ret_time) {
    return db_integer(
        db, ret_time,
        "SELECT filed_at FROM issue WHERE tracker = ?1 AND bug_id != ?2 AND filed_at IS NOT NULL"
        " ORDER BY filed_at DESC LIMIT 1 OFFSET ?3 - 1",
        TEXT(tracker), INT(bug_id), INT(n));
}

int issue_mark_due(Db *db, int64_t bug_id, const char *tracker, bool may_file) {
    const int r = db_begin(db, TRANSACTION_DURABLE);
    db_ring(db, NOTIFY_BELL);
    return db_end(db,
                  r
                      ?: db_run(db,
                                "UPDATE issue SET due_at = ?3, changes = changes + 1"
                                " WHERE (bug_id, tracker) IN (SELECT bug_id, ifnull(?2, tracker)" OF_BUG ")"
                                " AND (?4 OR filed_at IS NOT NULL OR due_at IS NOT NULL)",
                                INT(bug_id), TEXT(tracker), INT(time_now()), INT(may_file)));
}

int issue_list_due(Db *db, const char *tracker, IssueList *list) {
    return db_rows(db, &type, list,
                   "SELECT * FROM issue WHERE tracker = ifnull(?1, tracker) AND due_at IS NOT NULL"
                   " ORDER BY filed_at IS NULL,"
                   " (SELECT max(" SEVERITY_RANK ") FROM example WHERE bug_id = issue.bug_id) DESC, bug_id",
                   TEXT(tracker));
}

int issue_next_due(Db *db, const Strv *left_out, int64_t *ret_time) {
    AUTO_FREE char *list = json_format_strv(left_out);
    return db_integer(db, ret_time,
                      "SELECT min(due_at) FROM issue WHERE due_at IS NOT NULL"
                      " AND tracker NOT IN (SELECT value FROM json_each(?1))",
                      TEXT(list));
}

int issue_limited_until(Db *db, const char *tracker, int64_t *ret_time) {
    return db_integer(db, ret_time, "SELECT max(limited_until) FROM issue WHERE tracker = ?1", TEXT(tracker));
}

int issue_save(Db *db, const Issue *issue) {
    const int r = db_begin(db, TRANSACTION_DURABLE);
    return db_end(
        db,
        r
            ?: db_run(
                   db,
                   "UPDATE issue SET (filed_at, sent_at, number, url, told, closed, problem, limited_until) ="
                   " (?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10) WHERE bug_id = ?1 AND tracker = ?2",
                   INT(issue->bug_id), TEXT(issue->tracker), INT(issue->filed_at), INT(issue->sent_at),
                   INT(issue->number), TEXT(issue->url), TEXT(issue->told), INT(issue->closed),
                   TEXT(issue->problem), INT(issue->limited_until)));
}

int issue_settle(Db *db, const Issue *issue, int64_t other_id) {
    const int r = db_begin(db, TRANSACTION_DURABLE) ?: issue_save(db, issue);
    return db_end(
        db, r
                ?: db_run(db,
                          "UPDATE issue SET due_at = iif(bug_id != ?1, NULL, iif(changes = ?4, ?5, due_at))"
                          " WHERE (bug_id = ?1 OR (bug_id = ?2 AND number IS NULL)) AND tracker = ?3",
                          INT(issue->bug_id), INT(other_id), TEXT(issue->tracker), INT(issue->changes),
                          INT(issue->due_at)));
}
