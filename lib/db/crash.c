#include "db/crash.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "db/campaign.h"
#include "db/query.h"
#include "db/queue.h"
#include "db/tally.h"

static const Column columns[] = {
    PUBLIC(Crash, id, INTEGER),          PUBLIC(Crash, target, TEXT),
    PUBLIC(Crash, campaign_id, INTEGER), PUBLIC(Crash, kind, TEXT),
    PUBLIC(Crash, sha256, TEXT),         PUBLIC(Crash, size, INTEGER),
    PUBLIC(Crash, discovered_at, TIME),  PUBLIC(Crash, variant, TEXT),
    PRIVATE(Crash, path, TEXT),          PUBLIC(Crash, verdict, TEXT),
    PUBLIC(Crash, problem, TEXT),        PUBLIC(Crash, bug_id, INTEGER),
    PUBLIC(Crash, kept, BOOL),           PRIVATE(Crash, tries, INTEGER),
    PRIVATE(Crash, example_id, INTEGER), PRIVATE(Crash, report, TEXT),
    PRIVATE(Crash, lane_id, INTEGER),    PUBLIC(Crash, unreplayed, BOOL),
    PRIVATE(Crash, likeness, TEXT),      { 0 },
};

static const RowType type = { sizeof(Crash), columns };

#define BUG_ID "(SELECT bug_id FROM example WHERE id = example_id) AS bug_id"
#define SELECT_CRASHES "SELECT *, " BUG_ID " FROM crash"

DEFINE_LIST_DONE(crash, CrashList, &type)

void crash_done(Crash *crash) {
    row_done(&type, crash);
}

json_t *crash_to_json(const Crash *crash) {
    json_t *object = row_to_json(&type, crash);
    json_put_path(object, crash->path);
    return object;
}

static const char *stored_path(const Db *db, const char *path) {
    return path_below(path, db->state) ?: path;
}

/* Returns whether recording the crash would change anything. Gives the id of its row, or ABSENT. */
static int is_new(Db *db, const NewCrash *crash, int64_t *ret_id) {
    CLEANUP(crash_done) Crash known = { 0 };
    const int r = db_row(
        db, &type, &known,
        "SELECT id, kind FROM crash WHERE sha256 = ?1 AND ifnull(campaign_id, target) = ifnull(?2, ?3)",
        TEXT(crash->sha256), INT(crash->campaign_id), TEXT(crash->target));
    *ret_id = r < 0 ? ABSENT : known.id;
    if (r < 0)
        return r == -ENOENT ? true : r;
    return crash->kind != KIND_SLOW && streq(known.kind, kind_name(KIND_SLOW));
}

static int insert(Db *db, const NewCrash *crash, const char *target) {
    int r = db_run(db,
                   "INSERT INTO crash (target, campaign_id, sha256, kind, size, path, discovered_at)"
                   " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
                   TEXT(target), INT(crash->campaign_id), TEXT(crash->sha256), TEXT(kind_name(crash->kind)),
                   INT(crash->size), TEXT(stored_path(db, crash->path)), INT(crash->time));
    if (r < 0 || crash->campaign_id == ABSENT)
        return r < 0 ? r : tally_start(db, target);
    db_ring_campaign(db, crash->campaign_id);
    return db_run(db, "UPDATE campaign SET crash_count = crash_count + 1 WHERE id = ?1",
                  INT(crash->campaign_id));
}

static int set_variant(Db *db, int64_t id, const NewCrash *crash) {
    return db_run(db,
                  "UPDATE crash SET variant = ifnull(?2, (SELECT variant FROM attempt"
                  "  WHERE attempt.campaign_id = crash.campaign_id AND started_at <= ?3"
                  "  ORDER BY number DESC LIMIT 1)) WHERE id = ?1",
                  INT(id), TEXT(crash->variant), INT(crash->time));
}

/* For a crash that has its row already. */
static int correct_variant(Db *db, int64_t id, const NewCrash *crash) {
    return crash->variant ? set_variant(db, id, crash) : 0;
}

static int store(Db *db, const NewCrash *crash) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    int64_t id = ABSENT;

    int r = crash->campaign_id == ABSENT ? 0 : campaign_get(db, crash->campaign_id, &campaign);
    if (r == 0)
        r = is_new(db, crash, &id);
    if (r <= 0)
        return r < 0 ? r : correct_variant(db, id, crash);

    const char *target = campaign.target ?: crash->target;
    r = id == ABSENT ? insert(db, crash, target)
                     : db_run(db, "UPDATE crash SET kind = ?2, path = ?3 WHERE id = ?1", INT(id),
                              TEXT(kind_name(crash->kind)), TEXT(stored_path(db, crash->path)));
    if (r == 0)
        r = tally_add(db, target, kind_name(crash->kind), crash->time);
    if (r == 0)
        r = is_new(db, crash, &id) ?: set_variant(db, id, crash);
    if (r == 0 && crash->kind != KIND_SLOW)
        r = queue_add(db, id, target, crash->kind, crash->path);
    return r < 0 ? r : 1;
}

int crash_record(Db *db, const NewCrash *crash) {
    int64_t id;
    /* A rescan repeats thousands of known crashes, so those are told apart without a sync or the lock. */
    int r = is_new(db, crash, &id);
    if (r <= 0)
        return r < 0 ? r : correct_variant(db, id, crash);

    /* The finding is worth its row even if the file is gone or out of our reach. */
    r = file_sync(crash->path);
    if (r == -EIO || r == -ENOSPC || r == -EDQUOT)
        return error_set(&db->error, r == -EIO ? r : -ENOSPC, "cannot sync %s: %m", crash->path);

    r = db_begin(db, TRANSACTION_DURABLE);
    return db_end(db, r < 0 ? r : store(db, crash));
}

int crash_path_is_known(Db *db, const char *path, int64_t size) {
    int64_t id;
    const int r = db_integer(db, &id, "SELECT id FROM crash WHERE path = ?1 AND size = ?2",
                             TEXT(stored_path(db, path)), INT(size));
    return r < 0 ? r : id != ABSENT;
}

static int make_paths_absolute(const Db *db, CrashList *list, int r) {
    LIST_FOREACH (crash, list)
        str_replace(&crash->path, path_join(db->state, crash->path));
    return r;
}

#define SELECT_BRIEF                                                                                         \
    "SELECT id, target, campaign_id, kind, sha256, size, discovered_at, variant, path, verdict, problem,"    \
    " kept, unreplayed, tries, example_id, lane_id, " BUG_ID " FROM crash"

int crash_list_before(Db *db, const CrashFilter *filter, int64_t before, CrashList *list) {
    /* One statement for each index. */
    const char *sql = SELECT_BRIEF " WHERE id < ?4 ORDER BY id DESC LIMIT ifnull(?3, -1)";
    if (filter->campaign_id != ABSENT)
        sql = SELECT_BRIEF " WHERE campaign_id = ?1 AND id < ?4 ORDER BY id DESC LIMIT ifnull(?3, -1)";
    else if (filter->target)
        sql = SELECT_BRIEF " WHERE target = ?2 AND id < ?4 ORDER BY id DESC LIMIT ifnull(?3, -1)";
    const int r = db_rows(db, &type, list, sql, INT(filter->campaign_id), TEXT(filter->target),
                          INT(filter->limit), BEFORE(before));
    return make_paths_absolute(db, list, r);
}

int crash_list(Db *db, const CrashFilter *filter, CrashList *list) {
    return crash_list_before(db, filter, ABSENT, list);
}

int crash_list_after(Db *db, int64_t campaign_id, int64_t after, int64_t limit, CrashList *list) {
    const int r =
        db_rows(db, &type, list, SELECT_CRASHES " WHERE campaign_id = ?1 AND id > ?2 ORDER BY id LIMIT ?3",
                INT(campaign_id), INT(after), INT(limit));
    return make_paths_absolute(db, list, r);
}

int crash_get(Db *db, int64_t id, Crash *crash) {
    const int r = db_row(db, &type, crash, SELECT_CRASHES " WHERE id = ?1", INT(id));
    if (r == 0)
        str_replace(&crash->path, path_join(db->state, crash->path));
    return r;
}

int crash_list_kept(Db *db, int64_t example_id, CrashList *list) {
    const int r =
        db_rows(db, &type, list, SELECT_CRASHES " WHERE kept AND example_id = ?1 AND report IS NOT NULL",
                INT(example_id));
    return make_paths_absolute(db, list, r);
}

int crash_list_likenesses(Db *db, int64_t example_id, CrashList *list) {
    return db_rows(db, &type, list,
                   "SELECT id, ifnull(likeness, '') AS likeness FROM crash INDEXED BY crash_kept"
                   " WHERE kept AND example_id IS NOT NULL AND report IS NOT NULL AND example_id IN"
                   " (SELECT id FROM example WHERE bug_id = (SELECT bug_id FROM example WHERE id = ?1))"
                   " ORDER BY id",
                   INT(example_id));
}

int crash_set_surplus(Db *db, int64_t id) {
    return db_run(
        db, "UPDATE crash SET report = NULL, likeness = NULL, surplus = path NOT LIKE '/%' WHERE id = ?1",
        INT(id));
}

int crash_list_unsorted(Db *db, const Strv *except, int64_t limit, CrashList *list) {
    AUTO_FREE char *skipped = strv_join(except, " ");
    const int r =
        db_rows(db, &type, list,
                "SELECT * FROM crash INDEXED BY crash_unsorted WHERE lane_id IS NOT NULL AND NOT sorted"
                " AND NOT " IS_LISTED("target", "?1") " ORDER BY id LIMIT ?2",
                TEXT(skipped), INT(limit));
    return make_paths_absolute(db, list, r);
}

int crash_list_unverified(Db *db, int64_t example_id, int64_t limit, CrashList *list) {
    const int r =
        db_rows(db, &type, list,
                SELECT_CRASHES
                " INDEXED BY crash_unverified WHERE unverified AND example_id = ?1 ORDER BY id LIMIT ?2",
                INT(example_id), INT(limit));
    return make_paths_absolute(db, list, r);
}

int crash_list_unverified_examples(Db *db, int64_t count, int64_t before, CrashList *list) {
    return db_rows(
        db, &type, list,
        "SELECT example_id FROM crash INDEXED BY crash_unverified WHERE unverified GROUP BY example_id"
        " HAVING count(*) >= ?1 OR min(discovered_at) < ?2",
        INT(count), INT(before));
}

int crash_set_verified(Db *db, int64_t id) {
    return db_run(db, "UPDATE crash SET unverified = 0 WHERE id = ?1", INT(id));
}

int crash_list_surplus(Db *db, int64_t limit, CrashList *list) {
    /* A live campaign's launcher may still need the file: for ten seconds to look for it in the corpus,
     * and until it has mirrored it. */
    const int r = db_rows(
        db, &type, list,
        SELECT_CRASHES
        " WHERE kept AND surplus AND NOT unverified AND NOT EXISTS (SELECT 1 FROM campaign"
        "  WHERE campaign.id = campaign_id AND ended_at IS NULL AND (abs(?2 - discovered_at) < 10000000"
        "   OR (runner != 'native' AND mirrored < crash.id))) LIMIT ?1",
        INT(limit), INT(time_now()));
    return make_paths_absolute(db, list, r);
}

int crash_set_removed(Db *db, int64_t id) {
    return db_run(db, "UPDATE crash SET kept = 0 WHERE id = ?1", INT(id));
}
