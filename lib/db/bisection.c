#include "db/bisection.h"

#include <inttypes.h>

#include "db/query.h"

Bisection bisection_of(const Bug *bug, Turn turn) {
    if (turn == TURN_FIX)
        return (Bisection){ bug->last_bad_revision, bug->fixed_revision, bug->fixed_subject,
                            bug->fixed_exact,       bug->fixed_note,     bug->fixed_submodule };
    if (turn == TURN_REGRESSION)
        return (Bisection){ bug->regression_last_good_revision, bug->regression_first_bad_revision,
                            bug->regression_first_bad_subject,  bug->regression_first_bad_exact,
                            bug->regression_first_bad_note,     bug->regression_first_bad_submodule };
    return (Bisection){ bug->last_good_revision, bug->first_bad_revision, bug->first_bad_subject,
                        bug->first_bad_exact,    bug->first_bad_note,     bug->first_bad_submodule };
}

#define UPDATE_TURN(before, after)                                                                           \
    "UPDATE bug SET (" before ", " after "_revision, " after "_subject, " after "_exact, " after             \
    "_note, " after "_submodule) = (?3, ?4, ?5, ?6, ?7, ?8) WHERE id = ?1 AND regressed_at IS ?2"

static const char *const updates[TURN_COUNT] = {
    [TURN_ARRIVAL] = UPDATE_TURN("last_good_revision", "first_bad"),
    [TURN_REGRESSION] = UPDATE_TURN("regression_last_good_revision", "regression_first_bad"),
    [TURN_FIX] = UPDATE_TURN("last_bad_revision", "fixed"),
};

int bisection_save(Db *db, const Bug *bug, Turn turn, const Bisection *bisection) {
    const Bisection range = bisection->after ? *bisection : bisection_of(bug, turn);

    int r = db_begin(db, TRANSACTION_DURABLE)
                ?: db_run(db, updates[turn], INT(bug->id), INT(bug->regressed_at), TEXT(range.before),
                          TEXT(range.after), TEXT(range.subject), INT(bisection->is_exact),
                          TEXT(bisection->note), TEXT(bisection->submodule));
    if (r == 0 && !db_changed(db))
        r = error_set(&db->error, -ESTALE, "bug %" PRId64 " has come back meanwhile; bisect it again",
                      bug->id);
    if (r == 0)
        r = bug_notify(db, bug->id, turn == TURN_FIX ? "fix_bisected" : "bisected");
    return db_end(db, r);
}
