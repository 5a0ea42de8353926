/* Looking over the examples for work that has come due. */
#include <inttypes.h>

#include "base/text.h"
#include "schedule.h"

/* A lane that is still in use learns again what it knew, from one replay. */
#define LANE_LIFE DAY

enum {
    REMOVALS_AT_ONCE = 1000
};

/* JOB_KIND_COUNT if it needs none. */
static JobKind job_needed(Triage *triage, const Example *example) {
    if (!build_stamp(triage, example->target, example->campaign_id, false))
        return JOB_KIND_COUNT;
    if (!build_is(triage, example->target, example->campaign_id, example->stamp))
        return JOB_RECHECK;
    if (!example_is_open(example))
        return JOB_KIND_COUNT;
    if (example->outdated)
        return JOB_RECHECK;
    if (example->unconfirmed)
        return JOB_CONFIRM;
    if (example->unsifted)
        return JOB_SIFT;
    return example->minimised || streq(example->kind, kind_name(KIND_TIMEOUT)) ? JOB_KIND_COUNT
                                                                               : JOB_MINIMISE;
}

int review_examples(Scheduler *scheduler, Task *ret_task) {
    CLEANUP(example_list_done) ExampleList examples = { 0 };
    const int r = example_list_brief(scheduler->triage->daemon.db, &examples);

    *ret_task = (Task){ .kind = JOB_KIND_COUNT };
    LIST_FOREACH (example, &examples) {
        AUTO_FREE char *id = xasprintf("%" PRId64, example->id);
        if (ret_task->kind == JOB_RECHECK || strv_contains(&scheduler->examples.names, id) ||
            workers_have_example(scheduler, example->id))
            continue;
        const JobKind kind = job_needed(scheduler->triage, example);
        if (kind < ret_task->kind)
            *ret_task = (Task){ kind, example->id, URGENCY_ROUTINE };
    }
    return r;
}

/* Nothing can show that a target's example is mended once the target is gone. */
static int waive_if_removed(Triage *triage, const Example *example) {
    Db *db = triage->daemon.db;

    if (!example_is_open(example) || !build_is_removed(triage, example->target, example->campaign_id) ||
        build_is_foreign(triage, example->target, example->campaign_id))
        return 0;
    int r = db_begin(db, TRANSACTION_DURABLE) ?: example_waive_removed(db, example->id);
    if (r > 0)
        r = bug_review(db, example->bug_id, &(Revisions){ 0 });
    return db_end(db, r);
}

static int remove_surplus(Db *db) {
    CLEANUP(crash_list_done) CrashList crashes = { 0 };

    int r = crash_list_surplus(db, REMOVALS_AT_ONCE, &crashes);
    if (r < 0 || crashes.count == 0)
        return r;
    r = db_begin(db, TRANSACTION_LIGHT);
    LIST_FOREACH (crash, &crashes)
        if (r == 0 && (unlink(crash->path) == 0 || errno == ENOENT)) {
            crash_remove_report(db_state(db), crash);
            r = crash_set_removed(db, crash->id);
        }
    return db_end(db, r ?: lane_prune(db, time_now() - LANE_LIFE));
}

int review_tidy(Scheduler *scheduler) {
    CLEANUP(example_list_done) ExampleList examples = { 0 };
    Triage *triage = scheduler->triage;

    int r = example_list_brief(triage->daemon.db, &examples) ?: examples_resign(triage, &examples);
    LIST_FOREACH (example, &examples)
        r = r ?: waive_if_removed(triage, example);
    return r ?: remove_surplus(triage->daemon.db);
}
