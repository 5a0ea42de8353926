#include "db/queue.h"

#include <fcntl.h>

#include "base/file.h"
#include "base/text.h"
#include "db/query.h"

/* Far longer than any delay, so a clock that was set back holds nothing up. */
#define IS_DUE "(not_before IS NULL OR not_before <= ?1 OR not_before > ?1 + 7200000000)"

static int64_t hint_of(Kind kind, const char *path) {
    AUTO_CLOSE int fd = kind == KIND_TIMEOUT ? -1 : file_open_regular(AT_FDCWD, path);
    unsigned char start[2] = { 0 };
    if (fd >= 0)
        (void) !read(fd, start, sizeof start);
    return (start[0] + 31 * start[1]) % 64;
}

int queue_add(Db *db, int64_t crash_id, const char *target, Kind kind, const char *path) {
    int64_t lane_id;
    db_ring(db, TRIAGE_BELL);
    return db_integer(db, &lane_id,
                      "INSERT INTO lane (target, kind, hint) VALUES (?1, ?2, ?3)"
                      " ON CONFLICT DO UPDATE SET hint = hint RETURNING id",
                      TEXT(target), TEXT(kind_name(kind)), INT(hint_of(kind, path)))
               ?: db_run(db, "UPDATE crash SET lane_id = ?2 WHERE id = ?1", INT(crash_id), INT(lane_id));
}

typedef struct Next {
    int64_t crash_id;
    int64_t urgency;
} Next;

int queue_next(Db *db, const Strv *except, int64_t *ret_crash_id) {
    static const Column columns[] = { PRIVATE(Next, crash_id, INTEGER),
                                      PRIVATE(Next, urgency, INTEGER),
                                      { 0 } };
    static const RowType type = { sizeof(Next), columns };
    AUTO_FREE char *skipped = strv_join(except, " ");
    Next next = { 0 };

    /* Within a lane the newest goes first: a bug that is new came late. */
    const int r = db_row(
        db, &type, &next,
        "WITH due AS MATERIALIZED (SELECT *, (SELECT id FROM crash INDEXED BY crash_pending"
        "  WHERE lane_id = lane.id AND " IS_DUE " ORDER BY id DESC LIMIT 1) AS crash_id FROM lane"
        "  WHERE instr(' ' || ?7 || ' ', ' ' || target || ' ') = 0)"
        " SELECT crash_id, CASE WHEN kind = 'timeout' THEN iif(EXISTS (SELECT 1 FROM example WHERE target = due.target"
        "  AND kind = 'timeout' AND NOT passes), ?6, ?4) WHEN spent > 0 THEN ?5"
        "  WHEN EXISTS (SELECT 1 FROM lane WHERE target = due.target AND kind = due.kind AND spent > 0)"
        "  THEN ?3 ELSE ?2 END AS urgency"
        " FROM due WHERE crash_id IS NOT NULL ORDER BY urgency, spent, crash_id LIMIT 1",
        INT(time_now()), INT(URGENCY_NEW_KIND), INT(URGENCY_NEW_LANE), INT(URGENCY_FIRST_TIMEOUT),
        INT(URGENCY_MORE), INT(URGENCY_MORE_TIMEOUTS), TEXT(skipped));
    *ret_crash_id = next.crash_id;
    return r == -ENOENT ? URGENCY_NONE : r ?: (int) next.urgency;
}

int queue_length(Db *db, int64_t max_tries, const Strv *except, int64_t *ret_count) {
    AUTO_FREE char *skipped = except ? strv_join(except, " ") : xstrdup("");
    return db_integer(db, ret_count,
                      "SELECT count(*) FROM crash WHERE lane_id IS NOT NULL AND tries <= ?1"
                      " AND instr(' ' || ?2 || ' ', ' ' || target || ' ') = 0",
                      INT(max_tries), TEXT(skipped));
}

int queue_count_unreproduced(Db *db, int64_t *ret_count) {
    return db_integer(db, ret_count, "SELECT count(*) FROM crash WHERE verdict = 'not_reproduced'");
}

int queue_hurry(Db *db) {
    return db_run(db,
                  "UPDATE crash SET not_before = NULL WHERE lane_id IS NOT NULL AND not_before IS NOT NULL");
}

static int charge(Db *db, int64_t crash_id, int64_t spent) {
    return db_run(db,
                  "UPDATE lane SET spent = spent + ?2 WHERE id = (SELECT lane_id FROM crash WHERE id = ?1)",
                  INT(crash_id), INT(MAX(spent, 1)));
}

int queue_defer(Db *db, int64_t crash_id, int64_t spent, int64_t delay, const char *problem) {
    const int r = db_begin(db, TRANSACTION_LIGHT) ?: charge(db, crash_id, spent);
    return db_end(
        db,
        r
            ?: db_run(db, "UPDATE crash SET tries = tries + 1, not_before = ?2, problem = ?3 WHERE id = ?1",
                      INT(crash_id), INT(time_now() + delay), TEXT(problem)));
}

/* The newest stay, since old noise must not crowd out what a new build does; and at least one, since
 * no bug has a reproducer to stand in for it. */
static int retire_unreproduced(Db *db, int64_t crash_id, int64_t limit) {
    return db_run(
        db,
        "UPDATE crash SET surplus = 1, report = NULL WHERE id IN (SELECT id FROM crash"
        " INDEXED BY crash_unreproduced WHERE verdict = 'not_reproduced' AND NOT surplus"
        " AND path NOT LIKE '/%' AND (target, kind) = (SELECT target, kind FROM crash WHERE id = ?1)"
        " ORDER BY id DESC LIMIT -1 OFFSET ?2)",
        INT(crash_id), INT(MAX(limit, 1)));
}

int queue_finish(Db *db, int64_t crash_id, const Triaged *triaged) {
    int64_t kept = 0;

    int r = db_begin(db, TRANSACTION_LIGHT) ?: charge(db, crash_id, triaged->spent);
    if (r == 0 && triaged->example_id != ABSENT)
        r = db_integer(db, &kept,
                       "SELECT count(*) FROM crash WHERE kept AND NOT surplus AND example_id IN"
                       " (SELECT id FROM example WHERE bug_id = (SELECT bug_id FROM example WHERE id = ?1))",
                       INT(triaged->example_id));
    const bool surplus = triaged->example_id != ABSENT && kept >= triaged->duplicates;
    if (r == 0)
        r = db_run(
            db,
            "UPDATE crash SET lane_id = NULL, not_before = NULL, problem = NULL, verdict = ?2,"
            " example_id = ?3, report = iif(?5, NULL, ?4), surplus = ?5 AND path NOT LIKE '/%' WHERE id = ?1",
            INT(crash_id), TEXT(triaged->verdict), INT(triaged->example_id), TEXT(triaged->report),
            INT(surplus));
    if (r == 0 && streq(triaged->verdict ?: "", "not_reproduced"))
        r = retire_unreproduced(db, crash_id, triaged->duplicates);
    return db_end(db, r);
}
