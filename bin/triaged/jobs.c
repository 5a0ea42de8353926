#include <fcntl.h>
#include <inttypes.h>

#include "artifact/artifact.h"
#include "base/file.h"
#include "base/text.h"
#include "campaign/resolve.h"
#include "db/bug.h"
#include "triaged.h"

#define RETRY_FIRST (15 * SECOND)
#define RETRY_MAX HOUR
#define PUT_OFF MINUTE
#define OWN_TRIAGE (3 * MINUTE) /* for which fuzzctl run goes on triaging */
#define KEPT_TRIED_MAX 10

static bool has_failed(const Replay *replay) {
    return json_get_text(replay->finding, "signature") != NULL;
}

static int commit(Triage *triage, int r, const char *old_file) {
    r = db_end(triage->daemon.db, r);
    if (r == 0 && old_file)
        (void) unlink(old_file);
    return r;
}

/* The target can still write where the artifact lies, and could put a link there. */
static int copy_artifact(const char *from, const char *to) {
    CLEANUP(buffer_done) Buffer contents = { 0 };
    return artifact_read(AT_FDCWD, from, &contents) ?: file_replace(to, contents.data, contents.size, 0640);
}

/* One run is enough to count a duplicate. */
static int write_known(const Triage *triage, const char *path) {
    CLEANUP(example_list_done) ExampleList examples = { 0 };
    CLEANUP(buffer_done) Buffer lines = { 0 };

    const int r = example_list_brief(triage->daemon.db, &examples);
    LIST_FOREACH (example, &examples)
        buffer_printf(&lines, "%s\n", example->signature);
    return r ?: file_replace(path, lines.data, lines.size, 0640);
}

static int defer(Triage *triage, const Crash *crash, const Replay *replay) {
    if (!triage->last_problem || !streq(triage->last_problem, replay->problem))
        log_warning("cannot triage %s yet: %s", crash->path, replay->problem);
    str_replace(&triage->last_problem, xstrdup(replay->problem));
    return queue_defer(triage->daemon.db, crash->id, replay->spent,
                       MIN(RETRY_FIRST << MIN(crash->tries, 10), RETRY_MAX), replay->problem);
}

/* A fuzzctl run with another configuration, such as a round's job, has a triaged that knows its target.
 * Putting the crash off would keep it from that one too, and that one from ours. */
static bool leave_to_its_owner(Triage *triage, const Crash *crash) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    CLEANUP(target_done) Target target = { 0 };
    AUTO_FREE char *id = xasprintf("%" PRId64, crash->campaign_id);
    Error ignored;

    if (crash->campaign_id == ABSENT || build_stamp(triage, crash->target, crash->campaign_id, false) ||
        campaign_resolve(&triage->daemon.config, triage->daemon.db, id, &campaign, &target, &ignored) !=
            -ENOENT ||
        (campaign.ended_at != ABSENT && time_now() - campaign.ended_at > OWN_TRIAGE))
        return false;
    if (triage->strangers.count == 0)
        triage->strangers_until = time_monotonic() + PUT_OFF;
    strv_add(&triage->strangers, crash->target);
    return true;
}

int job_triage(Triage *triage, int64_t crash_id, Urgency urgency) {
    AUTO_FREE char *input = triage_scratch(triage, "input");
    AUTO_FREE char *known = triage_scratch(triage, "known");
    AUTO_FREE char *old_file = NULL;
    CLEANUP(crash_done) Crash crash = { 0 };
    Db *db = triage->daemon.db;

    int r = crash_get(db, crash_id, &crash);
    if (r < 0 || leave_to_its_owner(triage, &crash))
        return r;
    const bool is_slow = urgency == URGENCY_FIRST_TIMEOUT || urgency == URGENCY_MORE_TIMEOUTS;
    CLEANUP(replay_done) Replay replay = { crash.target, crash.campaign_id, input,
                                           .yields = is_slow ? urgency : 0 };
    strv_add_all(&replay.options, "replay", "--known", known);

    r = copy_artifact(crash.path, input) ?: write_known(triage, known);
    if (r == -ENOENT || r == -EBADFD)
        return queue_finish(db, crash.id, &(Triaged){ .verdict = "missing", .example_id = ABSENT });
    if (r < 0)
        replay.problem = xasprintf("cannot copy it: %s", strerror(-r));
    else if (replay_run(triage, &replay) < 0 || replay_trace(triage, &replay) < 0)
        return 0;
    if (!replay.finding)
        return defer(triage, &crash, &replay);

    Triaged triaged = { .spent = replay.spent,
                        .verdict = json_get_text(replay.finding, "verdict"),
                        .example_id = ABSENT,
                        .report = json_get_text(replay.finding, "report"),
                        .duplicates = triage->daemon.config.disk_duplicates };
    r = db_begin(db, TRANSACTION_DURABLE);
    if (r == 0 && has_failed(&replay))
        r = finding_file(triage, &replay, crash.discovered_at, &triaged.example_id, &old_file);
    return commit(triage, r ?: queue_finish(db, crash.id, &triaged), old_file);
}

static int put_off(Triage *triage, const Example *example) {
    if (triage->put_off.count == 0)
        triage->put_off_until = time_monotonic() + PUT_OFF;
    strv_addf(&triage->put_off, "%" PRId64, example->id);
    return 0;
}

int job_minimise(Triage *triage, int64_t example_id) {
    AUTO_FREE char *output = triage_scratch(triage, "minimised");
    AUTO_FREE char *old_file = NULL;
    CLEANUP(example_done) Example example = { 0 };
    Db *db = triage->daemon.db;

    int r = example_get(db, example_id, &example);
    if (r < 0)
        return r;
    CLEANUP(replay_done) Replay replay = { example.target, example.campaign_id, example.input,
                                           .yields = URGENCY_NEW_LANE };
    strv_add_all(&replay.options, "minimise", "--for=30s", "--signature", example.signature, "-o", output);
    if (replay_run(triage, &replay) < 0)
        return 0;
    if (!json_get_text(replay.finding, "minimised_path"))
        return put_off(triage, &example);

    example.minimised = true;
    r = db_begin(db, TRANSACTION_DURABLE) ?: example_adopt(triage, &example, &replay, output, &old_file);
    return commit(triage, r ?: example_save(db, &example), old_file);
}

/* Replays one input of an example on the present build. Returns whether that has told anything. */
static bool try_again(Triage *triage, const Example *example, const char *input, const char *runs,
                      Replay *replay) {
    AUTO_FREE char *known = triage_scratch(triage, "known");
    const bool is_slow = streq(example->kind, kind_name(KIND_TIMEOUT));

    *replay = (Replay){ example->target, example->campaign_id, input,
                        .yields = is_slow ? URGENCY_FIRST_TIMEOUT : 0 };
    strv_add_all(&replay->options, "replay", "--known", known, runs);
    /* A file that was still being written proves nothing. */
    return write_known(triage, known) == 0 && replay_run(triage, replay) == 0 && replay->finding &&
           streq(replay->stamp, build_stamp(triage, example->target, example->campaign_id, true) ?: "");
}

static bool fails_alike(const Example *example, const Replay *replay) {
    return streq(json_get_text(replay->finding, "signature") ?: "", example->signature);
}

/* A fix may cover only the smallest input. Returns whether a kept artifact has taken its place, or
 * -EAGAIN if one could not be tried. */
static int try_kept(Triage *triage, Example *example, char **ret_old) {
    CLEANUP(crash_list_done) CrashList crashes = { 0 };
    AUTO_FREE char *input = triage_scratch(triage, "input");

    (void) crash_list_kept(triage->daemon.db, example->id, &crashes);
    for (size_t i = 0; i < MIN(crashes.count, KEPT_TRIED_MAX); i++) {
        CLEANUP(replay_done) Replay replay = { 0 };
        if (copy_artifact(crashes.items[i].path, input) < 0)
            continue;
        if (!try_again(triage, example, input, "--runs=1", &replay))
            return -EAGAIN;
        if (fails_alike(example, &replay)) {
            example->minimised = false;
            return example_adopt(triage, example, &replay, input, ret_old) < 0 ? -EAGAIN : true;
        }
    }
    return false;
}

int job_recheck(Triage *triage, int64_t example_id) {
    CLEANUP(example_done) Example example = { 0 };
    CLEANUP(replay_done) Replay replay = { 0 };
    AUTO_FREE char *old_file = NULL;
    Db *db = triage->daemon.db;
    int64_t other_id;

    int r = example_get(db, example_id, &example);
    if (r < 0)
        return r;
    /* A flaky one must pass many times before it is believed. */
    if (!try_again(triage, &example, example.input,
                   example.reproduced < example.runs ? "--runs=30" : "--runs=3", &replay))
        return put_off(triage, &example);

    /* A report that says too little, as from a stripped build, may well be of the same bug. */
    const bool alike = fails_alike(&example, &replay);
    const bool unclear = !alike && json_is_true(json_object_get(replay.finding, "weak"));
    bool mended = !alike && !unclear && !example.passes;
    if (mended && (r = try_kept(triage, &example, &old_file)) != 0) {
        if (r < 0)
            return put_off(triage, &example);
        mended = false;
    }
    const bool is_back = alike && example.passes;
    if ((mended || is_back) && replay_trace(triage, &replay) < 0)
        return put_off(triage, &example);
    example.passes = mended || (example.passes && !alike);
    str_replace(&example.stamp, xstrdup(replay.stamp));

    r = db_begin(db, TRANSACTION_DURABLE) ?: example_save(db, &example);
    if (r == 0 && is_back)
        r = revisions_file(db, example.bug_id, false, NULL, &replay);
    r = r ?: bug_review(db, example.bug_id);
    /* The fix may have laid bare another bug behind it. */
    if (r == 0 && mended && has_failed(&replay))
        r = finding_file(triage, &replay, time_now(), &other_id, &old_file);
    return commit(triage, r, old_file);
}
