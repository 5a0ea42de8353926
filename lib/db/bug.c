#include "db/bug.h"

#include <inttypes.h>

#include "base/text.h"
#include "base/url.h"
#include "db/issue.h"
#include "db/notice.h"
#include "db/query.h"
#include "db/tally.h"
#include "event/event.h"

const char *const bug_status_names[BUG_STATUS_COUNT + 1] = {
    [BUG_NEW] = "new",
    [BUG_REPORTED] = "reported",
    [BUG_IGNORED] = "ignored",
    [BUG_FIXED] = "fixed",
};

const char *const bug_order_names[BUG_ORDER_COUNT + 1] = {
    [BUG_ORDER_ID] = "id",
    [BUG_ORDER_SEVERITY] = "severity",
};

static const Column columns[] = {
    PUBLIC(Bug, id, INTEGER),
    PUBLIC(Bug, title, TEXT),
    ENUM(Bug, status, "status", bug_status_names),
    PUBLIC(Bug, url, TEXT),
    PUBLIC(Bug, kind, TEXT),
    ENUM(Bug, severity, "severity", severity_names),
    PUBLIC(Bug, signature, TEXT),
    PUBLIC(Bug, weak, BOOL),
    PUBLIC(Bug, hits, INTEGER),
    PUBLIC(Bug, first_seen, TIME),
    PUBLIC(Bug, last_seen, TIME),
    PUBLIC_AS(Bug, lost_time, SPAN, "lost_seconds"),
    PUBLIC(Bug, targets, JSON),
    PUBLIC(Bug, variants, JSON),
    PUBLIC(Bug, target, TEXT),
    PUBLIC(Bug, variant, TEXT),
    PUBLIC(Bug, campaign_id, INTEGER),
    PUBLIC(Bug, reproducer, TEXT),
    PUBLIC(Bug, size, INTEGER),
    PUBLIC(Bug, minimised, BOOL),
    PUBLIC(Bug, runs, INTEGER),
    PUBLIC(Bug, reproduced, INTEGER),
    PUBLIC(Bug, revision, TEXT),
    PUBLIC(Bug, first_bad_revision, TEXT),
    PUBLIC(Bug, last_good_revision, TEXT),
    PUBLIC(Bug, first_bad_subject, TEXT),
    PUBLIC(Bug, first_bad_exact, BOOL),
    PUBLIC(Bug, first_bad_note, TEXT),
    PUBLIC(Bug, first_bad_submodule, JSON),
    PUBLIC(Bug, regression, BOOL),
    PUBLIC(Bug, regressed_at, TIME),
    PUBLIC(Bug, regression_revision, TEXT),
    PUBLIC(Bug, regression_first_bad_revision, TEXT),
    PUBLIC(Bug, regression_last_good_revision, TEXT),
    PUBLIC(Bug, regression_first_bad_subject, TEXT),
    PUBLIC(Bug, regression_first_bad_exact, BOOL),
    PUBLIC(Bug, regression_first_bad_note, TEXT),
    PUBLIC(Bug, regression_first_bad_submodule, JSON),
    PUBLIC(Bug, last_bad_revision, TEXT),
    PUBLIC(Bug, fixed_revision, TEXT),
    PUBLIC(Bug, fixed_subject, TEXT),
    PUBLIC(Bug, fixed_exact, BOOL),
    PUBLIC(Bug, fixed_note, TEXT),
    PUBLIC(Bug, fixed_submodule, JSON),
    PUBLIC(Bug, split_from, INTEGER),
    PUBLIC(Bug, suspects, JSON),
    PUBLIC(Bug, answers, JSON),
    PUBLIC(Bug, silent_modules, JSON),
    PRIVATE(Bug, example_id, INTEGER),
    PRIVATE(Bug, unconfirmed, BOOL),
    PRIVATE(Bug, waived, BOOL),
    PRIVATE(Bug, command, TEXT),
    { 0 },
};

static const Column count_columns[] = {
    PRIVATE(BugCount, target, TEXT),
    ENUM(BugCount, status, NULL, bug_status_names),
    PRIVATE(BugCount, count, INTEGER),
    PRIVATE(BugCount, lost_time, SPAN),
    { 0 },
};

static const Column id_columns[] = { { .name = "id", .type = COLUMN_INTEGER }, { 0 } };

static const RowType id_type = { sizeof(int64_t), id_columns };
static const RowType type = { sizeof(Bug), columns }, count_type = { sizeof(BugCount), count_columns };

#define HITS_OF_BUG " FROM hit JOIN example AS e ON e.id = example_id WHERE e.bug_id = bug.id"
/* Examples may disagree about a variant. Then the row with the lowest precedence stands. */
#define VARIANTS_OF_BUG                                                                                      \
    "SELECT nullif(json_group_array(json_object('target', target, 'variant', variant, 'result', result,"     \
    " 'title', title)), '[]') FROM (SELECT *, min(precedence) FROM ("                                        \
    "  SELECT target, variant, iif(passes, 'passes', 'fails') AS result, iif(passes, NULL, title) AS title," \
    "   iif(passes, 3, witness) AS precedence FROM example WHERE bug_id = bug.id AND variant IS NOT NULL"    \
    "  UNION ALL SELECT target, key, iif(value IS NULL, 'passes', 'other'), value, 2"                        \
    "   FROM example, json_each(unaffected) WHERE bug_id = bug.id AND (NOT passes OR value IS NULL)"         \
    " ) GROUP BY target, variant ORDER BY target, variant)"
/* Each with the example that stands for it. */
#define FROM_BUGS                                                                                            \
    " FROM bug JOIN example ON example.id ="                                                                 \
    " (SELECT id FROM example WHERE bug_id = bug.id ORDER BY passes OR waived, waived, witness, id)"
#define SELECT_BUGS                                                                                          \
    "SELECT bug.*, example.id AS example_id, title, kind, signature, weak, target, campaign_id, size,"       \
    " minimised, runs, reproduced, suspects, answers, silent_modules, ?1 || '/' || input AS reproducer,"     \
    " (SELECT severity FROM example WHERE bug_id = bug.id ORDER BY " SEVERITY_RANK " DESC) AS severity,"     \
    " unconfirmed, waived, variant, (" VARIANTS_OF_BUG ") AS variants,"                                      \
    " regressed_at IS NOT NULL AND status != 'fixed' AS regression,"                                         \
    " (SELECT ifnull(sum(count), 0)" HITS_OF_BUG ") AS hits, (SELECT sum(lost_time)" HITS_OF_BUG             \
    ") AS lost_time,"                                                                                        \
    " (SELECT min(first_at)" HITS_OF_BUG ") AS first_seen, (SELECT max(last_at)" HITS_OF_BUG                 \
    ") AS last_seen,"                                                                                        \
    " (SELECT json_group_array(DISTINCT hit.target)" HITS_OF_BUG ") AS targets" FROM_BUGS

#define NONE_IS_OPEN "(SELECT min(passes OR waived) FROM example WHERE bug_id = ?1)"

DEFINE_LIST_DONE(bug, BugList, &type)
DEFINE_LIST_DONE(bug_id, BugIdList, &id_type)
DEFINE_LIST_DONE(bug_count, BugCountList, &count_type)

void bug_done(Bug *bug) {
    row_done(&type, bug);
}

json_t *bug_to_json(const Bug *bug) {
    return row_to_json(&type, bug);
}

json_t *bug_with_examples_to_json(const Bug *bug, const ExampleList *examples) {
    json_t *object = bug_to_json(bug), *array = must_have(json_array());
    LIST_FOREACH (example, examples) {
        (void) json_array_append_new(array, example_to_json(example));
        if (example->id == bug->example_id)
            json_put_text(object, "report", example->report);
    }
    (void) json_object_set_new(object, "examples", array);
    return object;
}

int bug_get(Db *db, int64_t id, Bug *bug) {
    const int r = db_row(
        db, &type, bug, SELECT_BUGS " WHERE bug.id = (SELECT ifnull(merged_into, id) FROM bug WHERE id = ?2)",
        TEXT(db->state), INT(id));
    return r == -ENOENT ? error_set(&db->error, r, "there is no bug %" PRId64, id) : r;
}

#define IS_CHOSEN                                                                                            \
    "status = ifnull(?3, status) AND (?2 IS NULL OR EXISTS (SELECT 1" HITS_OF_BUG " AND hit.target = ?2))"
#define SELECT_CHOSEN_BUGS SELECT_BUGS " WHERE " IS_CHOSEN

int bug_list(Db *db, const char *target, const char *status, BugList *list) {
    return db_rows(db, &type, list, SELECT_CHOSEN_BUGS " ORDER BY bug.id", TEXT(db->state), TEXT(target),
                   TEXT(status));
}

int bug_list_of_campaign(Db *db, int64_t campaign_id, BugList *list) {
    return db_rows(db, &type, list,
                   SELECT_BUGS " WHERE bug.id IN (SELECT bug_id FROM example WHERE id IN"
                               " (SELECT example_id FROM crash WHERE campaign_id = ?2)) ORDER BY bug.id",
                   TEXT(db->state), INT(campaign_id));
}

int bug_list_without_command(Db *db, int64_t limit, BugList *list) {
    return db_rows(db, &type, list,
                   SELECT_BUGS " WHERE status = 'new' AND command IS NULL ORDER BY bug.id DESC LIMIT ?2",
                   TEXT(db->state), INT(limit));
}

#define URGENCY                                                                                              \
    "100 * (status IN ('new', 'reported')) + (SELECT max(" SEVERITY_RANK                                     \
    ") FROM example WHERE bug_id = bug.id)"

int bug_list_unbisected(Db *db, BugList *list) {
    return db_rows(db, &type, list,
                   "SELECT bug.id, status, target, variant, unconfirmed" FROM_BUGS " WHERE CASE"
                   "  WHEN status = 'ignored' THEN 0"
                   "  WHEN status = 'fixed' THEN NOT waived AND fixed_exact IS NOT 1 AND fixed_note IS NULL"
                   "  WHEN regressed_at IS NULL THEN first_bad_exact IS NOT 1 AND first_bad_note IS NULL"
                   "  ELSE regression_first_bad_exact IS NOT 1 AND regression_first_bad_note IS NULL"
                   " END ORDER BY status != 'fixed', " URGENCY " DESC, bug.id");
}

int bug_list_ids(Db *db, const BugFilter *filter, BugOrder order, BugIdList *list) {
    return db_rows(db, &id_type, list,
                   "SELECT id FROM bug WHERE " IS_CHOSEN " AND (NOT ?4 OR status IN ('new', 'reported'))"
                   " AND EXISTS (SELECT 1 FROM example WHERE bug_id = bug.id)"
                   " ORDER BY iif(?1, " URGENCY ", 0) DESC, id LIMIT ifnull(?5, -1)",
                   INT(order == BUG_ORDER_SEVERITY), TEXT(filter->target), TEXT(filter->status),
                   INT(filter->only_open), INT(filter->limit));
}

int bug_list_before(Db *db, const char *target, const char *status, BugOrder order, int64_t before,
                    int64_t limit, BugList *list) {
    if (order == BUG_ORDER_ID)
        return db_rows(db, &type, list, SELECT_CHOSEN_BUGS " AND bug.id < ?4 ORDER BY bug.id DESC LIMIT ?5",
                       TEXT(db->state), TEXT(target), TEXT(status), BEFORE(before), INT(limit));
    return db_rows(db, &type, list,
                   SELECT_CHOSEN_BUGS " AND (?4 IS NULL OR (" URGENCY ", bug.id) <"
                                      " (SELECT " URGENCY ", ?4 FROM bug WHERE id ="
                                      "  (SELECT ifnull(merged_into, id) FROM bug WHERE id = ?4)))"
                                      " ORDER BY " URGENCY " DESC, bug.id DESC LIMIT ?5",
                   TEXT(db->state), TEXT(target), TEXT(status), INT(before), INT(limit));
}

int bug_count_new(Db *db, int64_t *ret_count) {
    return db_integer(db, ret_count,
                      "SELECT count(*) FROM bug WHERE status = 'new' AND id IN (SELECT bug_id FROM example)");
}

int bug_create(Db *db, int64_t split_from, int64_t *ret_id) {
    return db_integer(db, ret_id, "INSERT INTO bug (status, split_from) VALUES ('new', ?1) RETURNING id",
                      INT(split_from));
}

static int add_notice(Db *db, const Bug *bug, const char *change) {
    AUTO_JSON json_t *event = event_new("bug", time_now(), NULL);
    json_put_text(event, "change", change);
    (void) json_object_update_new(event, bug_to_json(bug));
    return notice_add(db, event);
}

int bug_notify(Db *db, int64_t id, const char *change) {
    CLEANUP(bug_done) Bug bug = { 0 };
    return bug_get(db, id, &bug) ?: add_notice(db, &bug, change);
}

int bug_announce(Db *db, int64_t id, const char *change) {
    CLEANUP(bug_done) Bug bug = { 0 };

    const int r = bug_get(db, id, &bug) ?: add_notice(db, &bug, change);
    if (r < 0 || bug.status == BUG_FIXED)
        return r;
    return tally_add(db, bug.target, TALLY_BUGS, time_now());
}

#define FORGET_FIX                                                                                           \
    "(last_bad_revision, fixed_revision, fixed_subject, fixed_exact, fixed_note, fixed_submodule) ="         \
    " (NULL, NULL, NULL, NULL, NULL, NULL)"

static int reopen(Db *db, int64_t id, const Revisions *revisions) {
    const int r =
        db_run(db,
               "UPDATE bug SET (status, regressed_at, regression_revision, regression_first_bad_revision,"
               " regression_last_good_revision) = ('new', ?2, ?3, ?4, ?5),"
               " (regression_first_bad_subject, regression_first_bad_exact, regression_first_bad_note,"
               "  regression_first_bad_submodule) = (NULL, NULL, NULL, NULL), " FORGET_FIX " WHERE id = ?1",
               INT(id), INT(time_now()), TEXT(revisions->found), TEXT(revisions->first_bad),
               TEXT(revisions->last_good));
    return r ?: bug_announce(db, id, "reopened");
}

int bug_review(Db *db, int64_t id, const Revisions *revisions) {
    CLEANUP(bug_done) Bug bug = { 0 };
    int64_t none_is_open = 0;

    const int r = bug_get(db, id, &bug) ?: db_integer(db, &none_is_open, "SELECT " NONE_IS_OPEN, INT(bug.id));
    if (r < 0 || bug.status == BUG_IGNORED || (bug.status == BUG_FIXED) == (none_is_open == 1))
        return r;
    if (bug.status == BUG_FIXED)
        return reopen(db, bug.id, revisions);
    return bug_set_status(db, bug.id, BUG_FIXED, NULL) ?: bug_announce(db, bug.id, "fixed");
}

int bug_set_revisions(Db *db, int64_t id, const Revisions *revisions) {
    return db_run(
        db, "UPDATE bug SET (revision, first_bad_revision, last_good_revision) = (?2, ?3, ?4) WHERE id = ?1",
        INT(id), TEXT(revisions->found), TEXT(revisions->first_bad), TEXT(revisions->last_good));
}

int bug_set_status(Db *db, int64_t id, BugStatus status, const char *url) {
    int r = db_begin(db, TRANSACTION_DURABLE);
    if (r == 0 && status == BUG_NEW)
        r = db_run(db, "UPDATE example SET waived = 0 WHERE bug_id = ?1", INT(id))
                ?: db_run(db, "UPDATE bug SET " FORGET_FIX " WHERE id = ?1", INT(id));
    if (r == 0)
        r = db_run(db, "UPDATE bug SET status = ?2, url = ifnull(?3, url) WHERE id = ?1", INT(id),
                   TEXT(bug_status_names[status]), TEXT(url));
    if (r == 0 && (status == BUG_NEW || status == BUG_FIXED))
        r = issue_mark_due(db, id, NULL, false);
    return db_end(db, r);
}

int bug_fix(Db *db, int64_t id) {
    int r = db_begin(db, TRANSACTION_DURABLE);
    if (r == 0)
        r = db_run(db, "UPDATE example SET waived = 1 WHERE bug_id = ?1 AND NOT passes", INT(id));
    return db_end(db, r ?: bug_set_status(db, id, BUG_FIXED, NULL));
}

int bug_set_command(Db *db, int64_t id, const char *command) {
    return db_run(db, "UPDATE bug SET command = ?2 WHERE id = ?1", INT(id), TEXT(command));
}

bool bug_url_is_valid(const char *url) {
    return url_after_scheme(url) != NULL;
}

int bug_report(Db *db, const Bug *bug, const char *url) {
    return bug_set_status(db, bug->id, bug->status == BUG_FIXED ? BUG_FIXED : BUG_REPORTED, url);
}

/* After a merge or a split. A person has asked for that, so no notice is sent. */
static int update_status(Db *db, int64_t id) {
    return db_run(db,
                  "UPDATE bug SET status = CASE WHEN " NONE_IS_OPEN " THEN 'fixed'"
                  " WHEN status = 'fixed' THEN 'new' ELSE status END WHERE id = ?1 AND status != 'ignored'",
                  INT(id));
}

int bug_merge(Db *db, int64_t id, int64_t other_id) {
    if (id == other_id)
        return error_set(&db->error, -EINVAL, "those are the same bug, %" PRId64, id);
    int r = db_begin(db, TRANSACTION_DURABLE);
    if (r == 0)
        r = db_run(db, "UPDATE example SET bug_id = ?1 WHERE bug_id = ?2", INT(id), INT(other_id));
    if (r == 0)
        r = db_run(db, "UPDATE bug SET merged_into = ?1 WHERE ?2 IN (id, merged_into)", INT(id),
                   INT(other_id));
    return db_end(db, r ?: update_status(db, id));
}

static int split(Db *db, int64_t id, const int64_t *example_ids, size_t count, int64_t *ret_id) {
    int64_t left = 0;
    int r = bug_create(db, id, ret_id);

    for (size_t i = 0; r == 0 && i < count; i++) {
        r = db_run(db, "UPDATE example SET bug_id = ?3 WHERE id = ?2 AND bug_id IN (?1, ?3)", INT(id),
                   INT(example_ids[i]), INT(*ret_id));
        if (r == 0 && !db_changed(db))
            return error_set(&db->error, -EINVAL, "bug %" PRId64 " has no example %" PRId64, id,
                             example_ids[i]);
    }
    r = r ?: db_integer(db, &left, "SELECT count(*) FROM example WHERE bug_id = ?1", INT(id));
    if (r == 0 && left == 0)
        return error_set(&db->error, -EINVAL,
                         "that would leave nothing of bug %" PRId64 "; to tell apart what one example "
                         "stands for, give its target a pattern:",
                         id);
    if (r == 0)
        r = update_status(db, id);
    return r ?: update_status(db, *ret_id);
}

int bug_split(Db *db, int64_t id, const int64_t *example_ids, size_t count, int64_t *ret_id) {
    const int r = db_begin(db, TRANSACTION_DURABLE);
    return db_end(db, r ?: split(db, id, example_ids, count, ret_id));
}

int bug_count(Db *db, BugCountList *list) {
    return db_rows(db, &count_type, list, "SELECT * FROM bug_count WHERE count > 0 ORDER BY target, status");
}

BugCount bug_count_find(const BugCountList *list, const char *target, BugStatus status) {
    LIST_FOREACH (entry, list)
        if (entry->status == status && streq(entry->target, target))
            return *entry;
    return (BugCount){ .status = status };
}
