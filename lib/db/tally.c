#include "db/tally.h"

#include "base/text.h"
#include "db/query.h"
#include "event/event.h"

static const Column columns[] = {
    PRIVATE(Tally, target, TEXT),
    PRIVATE(Tally, name, TEXT),
    PRIVATE(Tally, count, INTEGER),
    PRIVATE(Tally, last_at, TIME),
    { 0 },
};

static const RowType type = { sizeof(Tally), columns };

DEFINE_LIST_DONE(tally, TallyList, &type)

static int start_one(Db *db, const char *target, const char *name) {
    return db_run(db, "INSERT OR IGNORE INTO tally (target, name) VALUES (?1, ?2)", TEXT(target), TEXT(name));
}

int tally_start(Db *db, const char *target) {
    int r = start_one(db, target, TALLY_RESTARTS);
    if (r == 0)
        r = start_one(db, target, TALLY_FAILED);
    if (r == 0)
        r = start_one(db, target, TALLY_BUGS);
    for (Kind kind = 0; r == 0 && kind < KIND_COUNT; kind++)
        r = start_one(db, target, kind_name(kind));
    return r;
}

int tally_add(Db *db, const char *target, const char *name, int64_t time) {
    return db_run(db, "UPDATE tally SET count = count + 1, last_at = ?3 WHERE target = ?1 AND name = ?2",
                  TEXT(target), TEXT(name), INT(time));
}

int tally_list(Db *db, TallyList *list) {
    return db_rows(db, &type, list, "SELECT * FROM tally ORDER BY target, name");
}

int64_t tally_sum_crashes(const TallyList *list, const char *target) {
    int64_t count = 0;
    LIST_FOREACH (tally, list)
        if ((!target || streq(tally->target, target)) && kind_from_name(tally->name) >= 0)
            count += tally->count;
    return count;
}
