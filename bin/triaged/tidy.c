/* The scheduler's upkeep, which needs no replay. */
#include "schedule.h"

/* Idle lanes are forgotten after this long. If one is used again, a single replay restores what it knew. */
#define LANE_LIFE DAY

enum {
    REMOVALS_AT_ONCE = 1000
};

/* Its variant counts as gone only once a recheck has found no other to take its place. */
static bool is_removed(Triage *triage, const Example *example) {
    if (example->variant && example_lacks_variant(triage, example))
        return example_is_current(triage, example);
    return build_is_removed(triage, example->target, example->campaign_id) &&
           !build_is_foreign(triage, example->target, example->campaign_id);
}

/* Once its target is gone, no replay can show that an example is fixed. So it stops holding its bug open. */
static int waive_if_removed(Triage *triage, const Example *example) {
    Db *db = triage->daemon.db;

    if (!example_is_open(example) || !is_removed(triage, example))
        return 0;
    int r = db_begin(db, TRANSACTION_DURABLE) ?: example_waive_removed(db, example->id);
    if (r > 0)
        r = bug_review(db, example->bug_id, &(Revisions){ 0 });
    return db_end(db, r);
}

int tidy_remove_surplus(Db *db) {
    CLEANUP(crash_list_done) CrashList crashes = { 0 };
    int removed = 0;

    int r = crash_list_surplus(db, REMOVALS_AT_ONCE, &crashes);
    if (r < 0 || crashes.count == 0)
        return r;
    r = db_begin(db, TRANSACTION_LIGHT);
    LIST_FOREACH (crash, &crashes)
        if (r == 0 && (unlink(crash->path) == 0 || errno == ENOENT)) {
            crash_remove_report(db_state(db), crash);
            r = crash_set_removed(db, crash->id);
            removed++;
        }
    r = db_end(db, r ?: lane_prune(db, time_now() - LANE_LIFE));
    return r ?: removed == REMOVALS_AT_ONCE;
}

int tidy_examples(Scheduler *scheduler) {
    CLEANUP(example_list_done) ExampleList examples = { 0 };
    Triage *triage = scheduler->triage;

    int r = agenda_take(&scheduler->to_tidy, triage, &examples) ?: examples_resign(triage, &examples);
    LIST_FOREACH (example, &examples) {
        /* A target stops being foreign by the clock alone. Asking first leaves no gap between the two. */
        if (example_is_open(example) && build_is_foreign(triage, example->target, example->campaign_id))
            agenda_add(&scheduler->to_tidy, example->id);
        r = r ?: waive_if_removed(triage, example);
    }
    if (r < 0)
        agenda_reset(&scheduler->to_tidy);
    return r;
}
