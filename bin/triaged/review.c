/* Looking over the campaigns and the examples for work that has come due. */
#include "base/text.h"
#include "schedule.h"

/* Unverified hits wait this long for others, so that one run can verify them all. */
#define VERIFY_DELAY MINUTE

enum {
    VERIFY_AT = 64, /* this many unverified hits are verified without that delay */
};

/* JOB_KIND_COUNT if it needs none. */
static JobKind job_needed(Triage *triage, const Example *example, const CrashList *unverified) {
    if (!build_stamp(triage, example->target, example->campaign_id, example->variant, false))
        return JOB_KIND_COUNT;
    if (!example_is_current(triage, example))
        return JOB_RECHECK;
    if (example_lacks_variant(triage, example))
        return JOB_KIND_COUNT;
    LIST_FOREACH (crash, unverified)
        if (crash->example_id == example->id)
            return JOB_VERIFY;
    if (!example_is_open(example) || example->silent_modules)
        return JOB_KIND_COUNT;
    if (example->outdated)
        return JOB_RECHECK;
    if (compare_is_due(triage, example))
        return JOB_COMPARE;
    if (example->unconfirmed)
        return JOB_CONFIRM;
    if (example->unsifted)
        return JOB_SIFT;
    if (example->minimised || example->witness || streq(example->kind, kind_name(KIND_TIMEOUT)))
        return JOB_KIND_COUNT;
    return JOB_MINIMISE;
}

static bool may_start(const Scheduler *scheduler, TriageTask task) {
    AUTO_FREE char *subject = task_subject(task);
    return !strv_contains(&scheduler->subjects.names, subject) && !workers_have_subject(scheduler, subject);
}

/* A survey comes due only through a commit or a rebuild. */
static int review_campaigns(Scheduler *scheduler, TriageTask *task) {
    CLEANUP(campaign_list_done) CampaignList campaigns = { 0 };
    Triage *triage = scheduler->triage;
    const Moment now = { db_generation(triage->daemon.db), triage->rebuilds };
    Moment *settled = &scheduler->no_survey_at;

    if (now.generation > 0 && now.generation == settled->generation && now.rebuilds == settled->rebuilds)
        return 0;
    const int r = campaign_list_current(triage->daemon.db, &campaigns);
    *settled = r < 0 ? (Moment){ 0 } : now;

    LIST_FOREACH (campaign, &campaigns) {
        const TriageTask survey = { JOB_SURVEY, campaign->id, URGENCY_ROUTINE };
        if (!may_start(scheduler, survey))
            *settled = (Moment){ 0 };
        else if (task->id == 0 && survey_is_due(triage, campaign)) {
            *settled = (Moment){ 0 };
            *task = survey;
        }
    }
    return r;
}

static int review_examples(Scheduler *scheduler, bool thorough, TriageTask *task) {
    CLEANUP(example_list_done) ExampleList examples = { 0 };
    CLEANUP(crash_list_done) CrashList unverified = { 0 };
    Db *db = scheduler->triage->daemon.db;

    int r =
        crash_list_unverified_examples(db, thorough ? 1 : VERIFY_AT, time_now() - VERIFY_DELAY, &unverified);
    if (r < 0)
        return r;
    LIST_FOREACH (crash, &unverified)
        agenda_add(&scheduler->to_review, crash->example_id);
    r = agenda_take(&scheduler->to_review, scheduler->triage, &examples);

    LIST_FOREACH (example, &examples) {
        TriageTask wanted = { JOB_RECHECK, example->id, URGENCY_ROUTINE };
        if (task->kind == JOB_RECHECK || !may_start(scheduler, wanted)) {
            agenda_add(&scheduler->to_review, example->id);
            continue;
        }
        wanted.kind = job_needed(scheduler->triage, example, &unverified);
        if (wanted.kind != JOB_KIND_COUNT)
            agenda_add(&scheduler->to_review, example->id);
        if (wanted.kind < task->kind)
            *task = wanted;
    }
    return r;
}

int review_find_task(Scheduler *scheduler, bool thorough, TriageTask *ret_task) {
    *ret_task = (TriageTask){ .kind = JOB_KIND_COUNT };
    const int r = review_campaigns(scheduler, ret_task);
    return r < 0 || ret_task->id > 0 ? r : review_examples(scheduler, thorough, ret_task);
}
