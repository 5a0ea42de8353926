/* Sorting new crashes into lanes. A replay costs more than the crash did, so replays alone cannot keep up
 * with a bug that is easy to hit. But the engine has printed a report already, and crashes with the same
 * report go in the same lane. */
#include <fcntl.h>
#include <inttypes.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "db/attempt.h"
#include "db/campaign.h"
#include "db/failure.h"
#include "digest/digest.h"
#include "schedule.h"
#include "signature/excerpt.h"
#include "state/layout.h"

/* An engine saves the input before it has finished its report. */
#define REPORT_WAIT (3 * SECOND)

enum {
    CRASHES_AT_ONCE = 100
};

static int open_reports(const char *state, const Crash *crash) {
    AUTO_FREE char *path = layout_campaign(state, crash->campaign_id, CAMPAIGN_REPORTS);
    return open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

void crash_remove_report(const char *state, const Crash *crash) {
    AUTO_CLOSE int reports = open_reports(state, crash);
    (void) unlinkat(reports, path_basename(crash->path), 0);
}

/* A fork worker's report is in a file. That of a single process came with the campaign's output, and is in
 * the database. */
static char *find_report(Db *db, const Crash *crash) {
    const char *name = path_basename(crash->path);
    AUTO_CLOSE int reports = open_reports(db_state(db), crash), fd = file_open_regular(reports, name);
    CLEANUP(buffer_done) Buffer text = { 0 };
    CLEANUP(failure_done) FailureReport failure = { 0 };

    if (fd >= 0 && fd_read_all(fd, 2 * (size_t) EXCERPT_SIZE_MAX, &text) == 0)
        return utf8_repair(buffer_text(&text), text.size);
    return failure_get_by_artifact(db, crash->campaign_id, name, &failure) == 0 ? TAKE(failure.report) : NULL;
}

static bool report_may_come(const Scheduler *scheduler, const Crash *crash) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    return !scheduler->once && llabs(time_now() - crash->discovered_at) < REPORT_WAIT &&
           campaign_get(scheduler->triage->daemon.db, crash->campaign_id, &campaign) == 0 &&
           campaign.ended_at == ABSENT;
}

/* A site means something only within the build that the engine ran. */
static int find_lane(Db *db, const Crash *crash, Signature *signature, Lane *lane) {
    CLEANUP(attempt_done) Attempt attempt = { 0 };
    char digest[SHA1_HEX_SIZE + 1], no_shape[] = "";

    (void) attempt_get_at(db, crash->campaign_id, crash->discovered_at, &attempt);
    AUTO_FREE char *key = xasprintf("%s %" PRId64, signature->site, attempt.build_id);
    digest_sha1(key, strlen(key), digest);
    digest[15] = '\0';
    const Lane wanted = { .target = crash->target,
                          .kind = crash->kind,
                          .hint = LANES_BY_START + strtoll(digest, NULL, 16),
                          .signature = signature->printed_id,
                          .shape = signature->printed_shape ?: no_shape,
                          .build_id = attempt.build_id };
    return lane_find(db, &wanted, lane);
}

static int count_duplicate(const Triage *triage, const Crash *crash, const Lane *lane, const Example *example,
                           const char *site) {
    const Triaged triaged = { .verdict = example->reproduced < example->runs ? "flaky" : "reproducible",
                              .example_id = example->id,
                              .unreplayed = true,
                              .unverified = example->suspects != NULL,
                              .report = crash->report };
    return example_add_hit(triage->daemon.db, example->id, crash->target, crash->discovered_at, lane->cost)
               ?: crash_keep(triage, crash, triaged, site);
}

int crash_sort(Triage *triage, const Crash *crash) {
    CLEANUP(signature_done) Signature signature = triage_sign(triage, crash->target, crash->report, false);
    CLEANUP(lane_done) Lane lane = { 0 };
    CLEANUP(example_done) Example example = { 0 };
    Db *db = triage->daemon.db;

    if (signature.site[0] == '\0')
        return queue_set_sorted(db, crash->id, crash->lane_id, NULL);
    int r = find_lane(db, crash, &signature, &lane);
    if (r == 0 && lane.example_id != ABSENT)
        r = example_get_brief(db, lane.example_id, &example);
    if (r < 0)
        return r;

    /* Only a replay can reopen a bug, or tell what a new build does. */
    if (lane.example_id != ABSENT && (!example_is_open(&example) ||
                                      !build_is(triage, crash->target, crash->campaign_id, NULL, lane.stamp)))
        lane_forget(&lane);
    if (lane_is_trusted(&lane) && !lane_wants_check(&lane, signature.is_mismatch))
        r = count_duplicate(triage, crash, &lane, &example, signature.site);
    else
        r = queue_set_sorted(db, crash->id, lane.id, crash->report);
    return r ?: lane_save(db, &lane);
}

/* A worker may have filed it since it was listed. */
static int sort(Triage *triage, const Crash *listed) {
    CLEANUP(crash_done) Crash crash = { 0 };
    const int r = crash_get(triage->daemon.db, listed->id, &crash);

    if (r < 0 || crash.lane_id == ABSENT)
        return r;
    if (!listed->report)
        return queue_set_sorted(triage->daemon.db, crash.id, crash.lane_id, NULL);
    return crash_sort(triage, listed);
}

/* Finds the report, and returns whether the crash can be sorted now. It also looks at the target's build,
 * which may take too long to be done within the transaction. */
static bool prepare(Scheduler *scheduler, Crash *crash) {
    Triage *triage = scheduler->triage;

    if (build_is_foreign(triage, crash->target, crash->campaign_id)) {
        skipped_add(&scheduler->targets, crash->target);
        return false;
    }
    if (!crash->report && crash->campaign_id != ABSENT)
        crash->report = find_report(triage->daemon.db, crash);
    return crash->report || !report_may_come(scheduler, crash);
}

int crashes_sort(Scheduler *scheduler) {
    CLEANUP(crash_list_done) CrashList crashes = { 0 };
    const Crash *ready[CRASHES_AT_ONCE];
    Db *db = scheduler->triage->daemon.db;
    size_t count = 0;

    int r = crash_list_unsorted(db, &scheduler->targets.names, CRASHES_AT_ONCE, &crashes);
    LIST_FOREACH (crash, &crashes)
        if (prepare(scheduler, crash))
            ready[count++] = crash;
    if (r < 0 || count == 0)
        return r;

    r = db_begin(db, TRANSACTION_DURABLE);
    for (size_t i = 0; r == 0 && i < count; i++)
        r = sort(scheduler->triage, ready[i]);
    r = db_end(db, r);
    for (size_t i = 0; r == 0 && i < count; i++)
        crash_remove_report(db_state(db), ready[i]);
    return r ?: crashes.count == CRASHES_AT_ONCE;
}
