/* Looking over the campaigns and the examples for work that has come due. */
#include "base/text.h"
#include "schedule.h"

/* A lane that is still in use learns again what it knew, from one replay. */
#define LANE_LIFE DAY
#define VERIFY_PATIENCE MINUTE

enum {
    REMOVALS_AT_ONCE = 1000,
    VERIFY_AT = 64, /* so many hits are worth a run */
};

/* JOB_KIND_COUNT if it needs none. */
static JobKind job_needed(Triage *triage, const Example *example, const CrashList *unverified) {
    if (!build_stamp(triage, example->target, example->campaign_id, false))
        return JOB_KIND_COUNT;
    if (!build_is(triage, example->target, example->campaign_id, example->stamp))
        return JOB_RECHECK;
    LIST_FOREACH (crash, unverified)
        if (crash->example_id == example->id)
            return JOB_VERIFY;
    if (!example_is_open(example) || example->silent_modules)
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

static bool may_start(const Scheduler *scheduler, Task task) {
    AUTO_FREE char *subject = task_subject(task);
    return !strv_contains(&scheduler->subjects.names, subject) && !workers_have_subject(scheduler, subject);
}

static int review_campaigns(Scheduler *scheduler, Task *task) {
    CLEANUP(campaign_list_done) CampaignList campaigns = { 0 };
    const int r = campaign_list_current(scheduler->triage->daemon.db, &campaigns);

    LIST_FOREACH (campaign, &campaigns) {
        const Task survey = { JOB_SURVEY, campaign->id, URGENCY_ROUTINE };
        if (task->id == 0 && may_start(scheduler, survey) && survey_is_due(scheduler->triage, campaign))
            *task = survey;
    }
    return r;
}

static int review_examples(Scheduler *scheduler, bool thorough, Task *task) {
    CLEANUP(example_list_done) ExampleList examples = { 0 };
    CLEANUP(crash_list_done) CrashList unverified = { 0 };
    Db *db = scheduler->triage->daemon.db;

    const int r = crash_list_unverified_examples(db, thorough ? 1 : VERIFY_AT, time_now() - VERIFY_PATIENCE,
                                                 &unverified)
                      ?: example_list_brief(db, &examples);

    LIST_FOREACH (example, &examples) {
        Task wanted = { JOB_RECHECK, example->id, URGENCY_ROUTINE };
        if (task->kind == JOB_RECHECK || !may_start(scheduler, wanted))
            continue;
        wanted.kind = job_needed(scheduler->triage, example, &unverified);
        if (wanted.kind < task->kind)
            *task = wanted;
    }
    return r;
}

int review_find_task(Scheduler *scheduler, bool thorough, Task *ret_task) {
    *ret_task = (Task){ .kind = JOB_KIND_COUNT };
    const int r = review_campaigns(scheduler, ret_task);
    return r < 0 || ret_task->id > 0 ? r : review_examples(scheduler, thorough, ret_task);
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

int review_remove_surplus(Db *db) {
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

int review_tidy(Scheduler *scheduler) {
    CLEANUP(example_list_done) ExampleList examples = { 0 };
    Triage *triage = scheduler->triage;

    int r = example_list_brief(triage->daemon.db, &examples) ?: examples_resign(triage, &examples);
    LIST_FOREACH (example, &examples)
        r = r ?: waive_if_removed(triage, example);
    return r;
}
