#include "db/queue.h"

#include <fcntl.h>

#include "base/file.h"
#include "base/text.h"
#include "db/lane.h"
#include "db/query.h"

static int64_t hint_of(const char *path) {
    AUTO_CLOSE int fd = file_open_regular(AT_FDCWD, path);
    unsigned char start[2] = { 0 };
    if (fd >= 0)
        (void) !read(fd, start, sizeof start);
    return (start[0] + 31 * start[1]) % LANES_BY_START;
}

int queue_add(Db *db, int64_t crash_id, const char *target, Kind kind, const char *path) {
    int64_t lane_id;
    db_ring(db, TRIAGE_BELL);
    return db_integer(db, &lane_id,
                      "INSERT INTO lane (target, kind, hint) VALUES (?1, ?2, ?3)"
                      " ON CONFLICT DO UPDATE SET hint = hint RETURNING id",
                      TEXT(target), TEXT(kind_name(kind)), INT(hint_of(path)))
               ?: db_run(db, "UPDATE crash SET lane_id = ?2 WHERE id = ?1", INT(crash_id), INT(lane_id));
}

int queue_set_sorted(Db *db, int64_t crash_id, int64_t lane_id, const char *report) {
    return db_run(
        db, "UPDATE crash SET sorted = 1, lane_id = ?2, report = ?3 WHERE id = ?1 AND lane_id IS NOT NULL",
        INT(crash_id), INT(lane_id), TEXT(report));
}

int queue_unsort(Db *db, int64_t lane_id) {
    return db_run(db, "UPDATE crash SET sorted = 0 WHERE lane_id = ?1", INT(lane_id));
}

int queue_count_in_lane(Db *db, int64_t lane_id, int64_t *ret_count) {
    return db_integer(db, ret_count, "SELECT count(*) FROM crash WHERE lane_id = ?1", INT(lane_id));
}

int queue_length(Db *db, int64_t max_tries, const Strv *except, int64_t *ret_count) {
    AUTO_FREE char *skipped = except ? strv_join(except, " ") : xstrdup("");
    return db_integer(db, ret_count,
                      "SELECT count(*) FROM crash WHERE lane_id IS NOT NULL AND tries <= ?1"
                      " AND NOT " IS_LISTED("target", "?2"),
                      INT(max_tries), TEXT(skipped));
}

int queue_count_of_campaign(Db *db, int64_t campaign_id, int64_t *ret_count) {
    return db_integer(db, ret_count,
                      "SELECT count(*) FROM crash WHERE campaign_id = ?1 AND lane_id IS NOT NULL",
                      INT(campaign_id));
}

int queue_count_unreproduced(Db *db, int64_t *ret_count) {
    return db_integer(db, ret_count, "SELECT count(*) FROM crash WHERE verdict = 'not_reproduced'");
}

int queue_hurry(Db *db) {
    return db_run(db,
                  "UPDATE crash SET not_before = NULL WHERE lane_id IS NOT NULL AND not_before IS NOT NULL");
}

int queue_defer(Db *db, int64_t crash_id, int64_t delay, const char *problem) {
    return db_run(db,
                  "UPDATE crash SET tries = tries + 1, not_before = ?2, problem = ?3"
                  " WHERE id = ?1 AND lane_id IS NOT NULL",
                  INT(crash_id), INT(time_now() + delay), TEXT(problem));
}

int queue_finish(Db *db, int64_t crash_id, const Triaged *triaged) {
    return db_run(db,
                  "UPDATE crash SET lane_id = NULL, not_before = NULL, problem = NULL, verdict = ?2,"
                  " example_id = ?3, unreplayed = ?4, report = ?5, likeness = ?6, unverified = ?7,"
                  " surplus = 0 WHERE id = ?1",
                  INT(crash_id), TEXT(triaged->verdict), INT(triaged->example_id), INT(triaged->unreplayed),
                  TEXT(triaged->report), TEXT(triaged->likeness), INT(triaged->unverified));
}

int queue_retire_unreproduced(Db *db, int64_t crash_id, int64_t keep) {
    return db_run(
        db,
        "UPDATE crash SET surplus = 1, report = NULL WHERE id IN (SELECT id FROM crash"
        " INDEXED BY crash_unreproduced WHERE verdict = 'not_reproduced' AND NOT surplus"
        " AND path NOT LIKE '/%' AND (target, kind) = (SELECT target, kind FROM crash WHERE id = ?1)"
        " ORDER BY id DESC LIMIT -1 OFFSET ?2)",
        INT(crash_id), INT(keep));
}
