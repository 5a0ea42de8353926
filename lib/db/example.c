#include "db/example.h"

#include <inttypes.h>

#include "base/path.h"
#include "base/text.h"
#include "db/query.h"

enum {
    SHAPES_MAX = 8
};

static const Column columns[] = {
    PUBLIC(Example, id, INTEGER),
    PRIVATE(Example, bug_id, INTEGER),
    PUBLIC(Example, signature, TEXT),
    PUBLIC_AS(Example, version, INTEGER, "signature_version"),
    PUBLIC(Example, shape, TEXT),
    PRIVATE(Example, pattern, TEXT),
    PUBLIC(Example, title, TEXT),
    PUBLIC(Example, kind, TEXT),
    ENUM(Example, severity, "severity", severity_names),
    PUBLIC(Example, weak, BOOL),
    PUBLIC(Example, file, TEXT),
    PUBLIC(Example, line, INTEGER),
    PUBLIC(Example, hits, INTEGER),
    PUBLIC(Example, target, TEXT),
    PUBLIC(Example, campaign_id, INTEGER),
    PUBLIC(Example, variant, TEXT),
    PUBLIC(Example, witness, BOOL),
    PRIVATE(Example, unaffected, TEXT),
    PRIVATE(Example, compared, TEXT),
    PRIVATE(Example, build_id, INTEGER),
    PUBLIC(Example, program, TEXT),
    PUBLIC(Example, digest, TEXT),
    PUBLIC(Example, modules, TEXT),
    PUBLIC(Example, build_args, JSON),
    PUBLIC_AS(Example, input, TEXT, "reproducer"),
    PUBLIC(Example, size, INTEGER),
    PUBLIC(Example, minimised, BOOL),
    PUBLIC(Example, runs, INTEGER),
    PUBLIC(Example, reproduced, INTEGER),
    PRIVATE(Example, stamp, TEXT),
    PUBLIC(Example, passes, BOOL),
    PUBLIC(Example, waived, BOOL),
    PRIVATE(Example, unconfirmed, BOOL),
    PRIVATE(Example, outdated, BOOL),
    PRIVATE(Example, unsifted, BOOL),
    PRIVATE(Example, former_signature, TEXT),
    PUBLIC(Example, results, TEXT),
    PUBLIC(Example, suspects, JSON),
    PUBLIC(Example, answers, JSON),
    PUBLIC(Example, silent_modules, JSON),
    PUBLIC(Example, report, TEXT),
    { 0 },
};

static const RowType type = { sizeof(Example), columns };

#define SELECT_EXAMPLES                                                                                      \
    "SELECT example.*, ?2 || '/' || input AS input, name AS program, digest,"                                \
    " nullif(modules, '') AS modules, build_args,"                                                           \
    " (SELECT ifnull(sum(count), 0) FROM hit WHERE example_id = example.id) AS hits"                         \
    " FROM example LEFT JOIN build ON build.id = build_id"

#define SELECT_BRIEF                                                                                         \
    "SELECT id, bug_id, signature, version, pattern, kind, target, campaign_id, minimised, runs,"            \
    " reproduced, title, line, stamp, passes, waived, unconfirmed, outdated, unsifted,"                      \
    " suspects, silent_modules, variant, witness, compared FROM example"

DEFINE_LIST_DONE(example, ExampleList, &type)

void example_done(Example *example) {
    row_done(&type, example);
}

json_t *example_to_json(const Example *example) {
    return row_to_json(&type, example);
}

void example_add_selector(const Example *example, Strv *argv) {
    if (example->variant)
        strv_add_all(argv, "--variant", example->variant);
    if (example->campaign_id != ABSENT)
        strv_addf(argv, "%" PRId64, example->campaign_id);
    else
        strv_add(argv, example->target);
}

int example_get(Db *db, int64_t id, Example *example) {
    return db_row(db, &type, example, SELECT_EXAMPLES " WHERE example.id = ?1", INT(id), TEXT(db->state));
}

int example_list(Db *db, int64_t bug_id, ExampleList *list) {
    return db_rows(db, &type, list, SELECT_EXAMPLES " WHERE bug_id = ?1 ORDER BY example.id", INT(bug_id),
                   TEXT(db->state));
}

int example_get_brief(Db *db, int64_t id, Example *example) {
    return db_row(db, &type, example, SELECT_BRIEF " WHERE id = ?1", INT(id));
}

int example_list_brief(Db *db, ExampleList *list) {
    return db_rows(db, &type, list, SELECT_BRIEF " ORDER BY id");
}

int example_last_edit(Db *db, int64_t *ret_edit) {
    return db_integer(db, ret_edit, "SELECT ifnull(max(edit), 0) FROM example");
}

int example_list_chosen(Db *db, const ExampleChoice *choice, ExampleList *list) {
    AUTO_FREE char *ids = json_format_strv(choice->ids), *targets = json_format_strv(choice->targets);
    return db_rows(db, &type, list,
                   SELECT_BRIEF " WHERE id IN (SELECT CAST(value AS INTEGER) FROM json_each(?1)"
                                " UNION ALL SELECT id FROM example"
                                "  WHERE target IN (SELECT value FROM json_each(?2))"
                                " UNION ALL SELECT id FROM example"
                                "  WHERE bug_id IN (SELECT bug_id FROM example WHERE edit > ?3)) ORDER BY id",
                   TEXT(ids), TEXT(targets), INT(choice->edited_after));
}

int example_list_brief_of_target(Db *db, const char *target, ExampleList *list) {
    return db_rows(db, &type, list, SELECT_BRIEF " WHERE target = ?1 ORDER BY id", TEXT(target));
}

int example_list_with_suspects(Db *db, const char *target, ExampleList *list) {
    return db_rows(db, &type, list,
                   SELECT_EXAMPLES " WHERE target = ?1 AND suspects IS NOT NULL AND NOT passes AND NOT waived"
                                   " AND NOT witness ORDER BY example.id",
                   TEXT(target), TEXT(db->state));
}

int example_list_failing(Db *db, const char *target, ExampleList *list) {
    return db_rows(db, &type, list,
                   SELECT_EXAMPLES " WHERE target = ?1 AND NOT passes ORDER BY bug_id, witness, example.id",
                   TEXT(target), TEXT(db->state));
}

int example_set_outranked(Db *db, int64_t id) {
    return db_run(db, "UPDATE example SET witness = 1, unsifted = 1, unaffected = NULL WHERE id = ?1",
                  INT(id));
}

int example_recheck_silent(Db *db, const char *target) {
    return db_run(db, "UPDATE example SET stamp = '' WHERE target = ?1 AND silent_modules IS NOT NULL",
                  TEXT(target));
}

int example_match(Db *db, const char *target, const char *signature, const char *shape, int64_t *ret_id,
                  int64_t *ret_bug_id) {
    const int r =
        db_integer(db, ret_id,
                   "SELECT ifnull(min(iif(shape = ?2, id, NULL)), iif(count(*) >= ?3, min(id), NULL))"
                   " FROM example WHERE signature = ?1 AND +target = ?4 AND NOT passes AND NOT witness",
                   TEXT(signature), TEXT(shape), INT(SHAPES_MAX), TEXT(target));
    if (r < 0)
        return r;
    if (*ret_id != ABSENT)
        return db_integer(db, ret_bug_id, "SELECT bug_id FROM example WHERE id = ?1", INT(*ret_id));
    return db_integer(db, ret_bug_id,
                      "SELECT bug_id FROM example WHERE signature = ?1 AND NOT witness AND bug_id NOT IN"
                      " (SELECT bug_id FROM example WHERE signature = ?1 AND +target = ?2 AND passes)"
                      " ORDER BY passes OR waived, id",
                      TEXT(signature), TEXT(target));
}

int example_find_bug(Db *db, const Example *example, int64_t *ret_bug_id) {
    return db_integer(db, ret_bug_id,
                      "SELECT bug_id FROM example WHERE signature = ?1 AND NOT passes AND NOT witness"
                      " AND (bug_id != ?2 OR former_signature IS NOT ?3) ORDER BY id",
                      TEXT(example->signature), INT(example->bug_id), TEXT(example->former_signature));
}

int example_move(Db *db, int64_t id, int64_t bug_id) {
    return db_run(db, "UPDATE example SET bug_id = ?2 WHERE id = ?1", INT(id), INT(bug_id));
}

int example_has_input(Db *db, const char *path) {
    int64_t id;
    const int r =
        db_integer(db, &id, "SELECT id FROM example WHERE input = ?1", TEXT(path_below(path, db->state)));
    return r < 0 ? r : id != ABSENT;
}

int example_waive_removed(Db *db, int64_t id) {
    const int r =
        db_run(db,
               "UPDATE example AS e SET waived = 1, stamp = '' WHERE id = ?1"
               " AND EXISTS (SELECT 1 FROM example WHERE bug_id = e.bug_id AND passes AND NOT witness)",
               INT(id));
    return r < 0 ? r : db_changed(db);
}

int example_save(Db *db, Example *example) {
    const Example *e = example;
    return db_integer(
        db, &example->id,
        "INSERT INTO example VALUES (nullif(?1, 0), ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13,"
        " ?14, ?15, ?16, ?17, ?18, ?19, ?20, ?21, ?22, ?23, ?24, ?25, ?26, ?27, ?28, ?29, ?30, ?31,"
        " ?32, ?33, ?34, ?35, ?36, 0)"
        " ON CONFLICT DO UPDATE SET"
        " (signature, shape, version, pattern, title, kind, weak, file, line, results, report, runs,"
        "  reproduced, target, campaign_id, build_id, input, size, minimised, stamp, passes, waived,"
        "  unconfirmed, outdated, unsifted, former_signature, suspects, answers, silent_modules,"
        "  variant, witness, unaffected, compared, severity) ="
        " (?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18, ?19, ?20, ?21, ?22, ?23,"
        "  ?24, ?25, ?26, ?27, ?28, ?29, ?30, ?31, ?32, ?33, ?34, ?35, ?36) RETURNING id",
        INT(e->id), INT(e->bug_id), TEXT(e->signature), TEXT(e->shape), INT(e->version), TEXT(e->pattern),
        TEXT(e->title), TEXT(e->kind), INT(e->weak), TEXT(e->file), INT(e->line), TEXT(e->results),
        TEXT(e->report), INT(e->runs), INT(e->reproduced), TEXT(e->target), INT(e->campaign_id),
        INT(e->build_id), TEXT(path_below(e->input, db->state)), INT(e->size), INT(e->minimised),
        TEXT(e->stamp), INT(e->passes), INT(e->waived), INT(e->unconfirmed), INT(e->outdated),
        INT(e->unsifted), TEXT(e->former_signature), TEXT(e->suspects), TEXT(e->answers),
        TEXT(e->silent_modules), TEXT(e->variant), INT(e->witness), TEXT(e->unaffected), TEXT(e->compared),
        TEXT(severity_names[e->severity]));
}

int example_add_hit(Db *db, int64_t id, const char *target, int64_t time, int64_t lost_time) {
    return db_run(
        db,
        "INSERT INTO hit VALUES (?1, ?2, 1, ?3, ?3, ?4) ON CONFLICT DO UPDATE SET count = count + 1,"
        " first_at = min(first_at, ?3), last_at = max(last_at, ?3), lost_time = lost_time + ?4",
        INT(id), TEXT(target), INT(time), INT(lost_time));
}

int example_remove_hit(Db *db, int64_t id, const char *target) {
    return db_run(db,
                  "UPDATE hit SET count = count - 1, lost_time = lost_time - lost_time / count"
                  " WHERE example_id = ?1 AND target = ?2 AND count > 0",
                  INT(id), TEXT(target));
}
