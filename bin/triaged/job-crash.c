/* Replaying an artifact, and filing it. */
#include "base/text.h"
#include "db/attempt.h"
#include "job.h"

enum {
    /* When this many crashes with one report are waiting, the engine has in effect confirmed the bug. */
    FLOOD = 3
};

/* Whether the example resembles the finding, and has not been replayed on the present build. That build may
 * have fixed the example, and the finding is then another fault with the same signature. Or it may have moved
 * the example's failure to the finding's line. */
static bool is_similar_and_stale(JobContext *job, const Example *example, const Finding *finding) {
    const bool may_tie = example->suspects && signature_has_suspects(&finding->signature);
    return streq(example->target, finding->target) &&
           (streq(example->signature, finding->signature.id) || finding_has_moved(finding, example) ||
            may_tie) &&
           !example_is_current(job->triage, example);
}

/* Whether a replay could give an example from an earlier release the finding's signature. The finding would
 * then be no new bug. */
static bool may_become(const Example *example, const Finding *finding) {
    const bool hangs = streq(example->kind, kind_name(KIND_TIMEOUT));
    return example->outdated && !example->passes && hangs == (finding->signature.kind == KIND_TIMEOUT);
}

/* Whether an example of its target may be the finding under another variant's name. Timeouts take too long to
 * replay on the off chance. */
static bool may_be_renamed(const Example *example, const Finding *finding) {
    const bool hangs = streq(example->kind, kind_name(KIND_TIMEOUT));
    return !example->passes && (!hangs || finding->signature.kind == KIND_TIMEOUT);
}

static int bring_up_to_date(JobContext *job, const Example *example) {
    const bool can_run =
        build_stamp(job->triage, example->target, example->campaign_id, example->variant, false);
    const int r = can_run && !example_is_current(job->triage, example) ? job_recheck(job, example->id) : 0;
    return r ?: job_compare(job, example->id);
}

/* Rechecks the examples that could affect where the finding is filed. An example that cannot be replayed now
 * is skipped. */
static int recheck_first(JobContext *job, const Finding *finding) {
    CLEANUP(example_list_done) ExampleList examples = { 0 };
    const int is_news = finding_is_news(job->triage, finding);

    int r = is_news < 0 ? is_news : example_list_brief(job->triage->daemon.db, &examples);
    LIST_FOREACH (example, &examples)
        if ((r == 0 || r == -EAGAIN) &&
            (is_similar_and_stale(job, example, finding) || (is_news && may_become(example, finding))))
            r = job_recheck(job, example->id);

    /* Read them again, since a recheck changes their stamps. */
    example_list_done(&examples);
    if ((r == 0 || r == -EAGAIN) && finding->variant && (is_news || finding->comparison.unrelated.count > 0))
        r = example_list_brief_of_target(job->triage->daemon.db, finding->target, &examples);
    LIST_FOREACH (example, &examples)
        if ((r == 0 || r == -EAGAIN) && may_be_renamed(example, finding))
            r = bring_up_to_date(job, example);
    return r == -EAGAIN ? 0 : r;
}

static bool is_in_flood(Db *db, int64_t crash_id) {
    CLEANUP(crash_done) Crash crash = { 0 };
    CLEANUP(lane_done) Lane lane = { 0 };
    int64_t waiting = 0;

    return crash_get(db, crash_id, &crash) == 0 && lane_get(db, crash.lane_id, &lane) == 0 &&
           lane.signature && queue_count_in_lane(db, lane.id, &waiting) == 0 && waiting >= FLOOD;
}

/* The engine's report lacks the pair of modules if the driver does not flush its output. The crash is then
 * sorted by the replay's report instead, which may count it as a duplicate and so save asking the modules.
 * Reads the crash, as it is afterwards, into crash. */
static int sort_by_replay(JobContext *job, const Finding *finding, Crash *crash) {
    CLEANUP(lane_done) Lane lane = { 0 };
    Db *db = job->triage->daemon.db;
    const int64_t id = crash->id;

    int r = crash_get(db, id, crash);
    if (r < 0 || crash->lane_id == ABSENT)
        return r;
    r = lane_get(db, crash->lane_id, &lane);
    if (r < 0 || streq(lane.signature ?: "", finding->signature.printed_id))
        return r;

    lane.replays++;
    lane.mixed = true;
    lane.next_at = time_now() + (time_monotonic() - job->began);
    str_replace(&crash->report, xstrdup(finding->report));
    r = lane_save(db, &lane);
    if (r == 0)
        r = crash_sort(job->triage, crash);
    return r ?: crash_get(db, id, crash);
}

/* Makes the runs that the finding needs. One is enough for a duplicate, and a new bug gets the confirming
 * runs. In a flood those are put off, since the duplicates cannot be counted until the first is filed. */
static int examine(JobContext *job, int64_t crash_id, Finding *finding) {
    CLEANUP(crash_done) Crash crash = { .id = crash_id };
    Db *db = job->triage->daemon.db;

    finding->ask = ASK_NEVER;
    finding->is_fresh = true;
    int r = finding_replay_until_it_fails(job, finding) ?: finding_compare(job, finding, NULL);
    if (r < 0 || !finding->report)
        return r;
    if (finding->signature.is_mismatch) {
        r = db_begin(db, TRANSACTION_DURABLE);
        r = db_end(db, r ?: sort_by_replay(job, finding, &crash));
        const bool is_counted = crash.lane_id == ABSENT;
        if (r < 0 || is_counted)
            return r;
        r = finding_ask_modules(job, finding);
    }

    if (r == 0)
        r = recheck_first(job, finding) ?: unrelated_examine(job, finding);
    if (r == 0)
        r = finding_is_news(job->triage, finding);
    if (r <= 0)
        return r;
    finding->unconfirmed = finding->runs == 1 && is_in_flood(db, crash_id);
    r = finding->unconfirmed ? 0 : finding_confirm(job, finding);
    return r ?: finding_trace(job, finding);
}

/* The scheduler may have moved the crash to another lane meanwhile, or have counted it. */
static int file(JobContext *job, int64_t crash_id, const Finding *finding, const char *stamp, Strv *unused) {
    CLEANUP(crash_done) Crash crash = { 0 };
    CLEANUP(lane_done) Lane lane = { 0 };
    Db *db = job->triage->daemon.db;
    int64_t example_id = ABSENT;

    int r = crash_get(db, crash_id, &crash);
    if (r < 0 || crash.lane_id == ABSENT)
        return r;
    r = lane_get(db, crash.lane_id, &lane) ?: crash_file(job->triage, &crash, finding, &example_id, unused);
    r = r ?: unrelated_file(job->triage, finding, crash.discovered_at, unused);
    if (r < 0)
        return r;

    const bool was_trusted = lane_is_trusted(&lane);
    lane_learn(&lane, finding, stamp, example_id);
    /* A lane whose replays are slow is served less often. */
    lane.next_at = time_now() + (time_monotonic() - job->began);
    if (!was_trusted && lane_is_trusted(&lane))
        r = queue_unsort(db, lane.id);
    return r ?: lane_save(db, &lane);
}

/* The variant that found the crash, or NULL. Another may have failed on the same input since, but an engine's
 * report is of the attempt's own. */
static const VariantBuild *find_finder(Db *db, const Crash *crash, const VariantBuilds *variants) {
    CLEANUP(attempt_done) Attempt attempt = { 0 };

    if (crash->variant && crash->report)
        (void) attempt_get_at(db, crash->campaign_id, crash->discovered_at, &attempt);
    return crash->variant ? variant_builds_find(variants, attempt.variant ?: crash->variant) : NULL;
}

/* The one that found the crash if that can run, or else the main one. NULL without variants. */
static const char *first_variant(const VariantBuilds *variants, const VariantBuild *finder) {
    if (finder && finder->stamp)
        return finder->name;
    return variants->count > 0 ? variants->items[0].name : NULL;
}

int job_crash(JobContext *job, int64_t crash_id) {
    CLEANUP(crash_done) Crash crash = { 0 };
    CLEANUP(finding_done) Finding finding = { 0 };
    CLEANUP(strv_done) Strv unused = { 0 };
    Db *db = job->triage->daemon.db;

    int r = crash_get(db, crash_id, &crash);
    if (r < 0 || crash.lane_id == ABSENT)
        return r;
    CLEANUP(variant_builds_done) VariantBuilds variants =
        build_variants(job->triage, crash.target, crash.campaign_id);
    AUTO_FREE char *stamp =
        xstrdup(build_stamp(job->triage, crash.target, crash.campaign_id, NULL, false) ?: "");
    const VariantBuild *finder = find_finder(db, &crash, &variants);
    r = finding_of_crash(job, &crash, first_variant(&variants, finder), &finding);
    if (r == -ENOENT)
        return queue_finish(db, crash.id, &(Triaged){ .verdict = "missing", .example_id = ABSENT });
    r = r ?: examine(job, crash.id, &finding);
    if (r < 0)
        return r;
    if (!finding.report && finder && !finder->stamp)
        return error_set(&job->problem, -EAGAIN,
                         "the variant %s found it and cannot run now; the others pass", finder->name);

    r = db_begin(db, TRANSACTION_DURABLE);
    return triage_commit(job->triage, r ?: file(job, crash.id, &finding, stamp, &unused), &unused);
}
