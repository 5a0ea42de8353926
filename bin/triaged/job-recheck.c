/* Replaying an example and its kept artifacts again: on a new build, or after an upgrade. */
#include <inttypes.h>

#include "agreement.h"
#include "base/text.h"
#include "job.h"

enum {
    RUNS = 3,
    KEPT_TRIED_MAX = 100,
};

/* An example's kept artifacts, and a finding for each. */
typedef struct KeptArtifacts {
    CrashList crashes;
    Finding findings[KEPT_TRIED_MAX];
    size_t count;
} KeptArtifacts;

static void kept_done(KeptArtifacts *kept) {
    for (size_t i = 0; i < kept->count; i++)
        finding_done(&kept->findings[i]);
    crash_list_done(&kept->crashes);
}

static bool is_flaky(const Example *example) {
    return example->reproduced < example->runs;
}

static bool repeats_earlier_signature(const KeptArtifacts *kept, const Finding *finding) {
    for (const Finding *earlier = kept->findings; earlier < finding; earlier++)
        if (earlier->report && streq(earlier->signature.id, finding->signature.id))
            return true;
    return false;
}

static int kept_replay(JobContext *job, const Example *example, KeptArtifacts *kept) {
    int r = crash_list_kept(job->triage->daemon.db, example->id, &kept->crashes);

    while (r == 0 && kept->count < MIN(kept->crashes.count, KEPT_TRIED_MAX)) {
        Finding *finding = &kept->findings[kept->count];
        r = finding_of_crash(job, &kept->crashes.items[kept->count++], example->variant, finding);
        if (r == -ENOENT) {
            r = 0;
            continue;
        }
        if (r == 0)
            r = finding_replay(job, finding, is_flaky(example) ? RUNS : 1, 0);
        if (r == 0 && finding->report)
            r = finding_compare(job, finding, NULL);
        finding->unconfirmed = true;
        if (r == 0 && finding->report && !repeats_earlier_signature(kept, finding))
            r = finding_trace(job, finding);
    }
    return r;
}

/* Files anew each kept artifact that still fails. One stays with the example only if that still fails too,
 * with the same signature. */
static int kept_file(JobContext *job, const Example *example, const KeptArtifacts *kept, Strv *unused) {
    int r = 0;
    for (size_t i = 0; r == 0 && i < kept->count; i++) {
        const Finding *finding = &kept->findings[i];
        CLEANUP(crash_done) Crash crash = { 0 };
        int64_t moved_to;

        if (!finding->report || (!example->passes && streq(finding->signature.id, example->signature)))
            continue;
        r = crash_get(job->triage->daemon.db, kept->crashes.items[i].id, &crash);
        if (r == 0 && crash.example_id == example->id)
            r = crash_file(job->triage, &crash, finding, &moved_to, unused);
    }
    return r;
}

typedef enum RecheckResult {
    RESULT_FAILS,   /* as it did */
    RESULT_RENAMED, /* as it did, but the new replay gives a more exact signature */
    RESULT_MOVED,   /* as it did, but on another line or in another file */
    RESULT_UNCLEAR, /* it fails, and the report says too little, as from a stripped build */
    RESULT_SILENT,  /* a mismatch whose suspects no longer answer */
    RESULT_FIXED,   /* it passes, or gets as far as another bug */
} RecheckResult;

/* The reports of release 0.1.0 had no stack for a hang, and could lack what the target printed. */
static bool had_poor_report(const Example *example, const Signature *of_report) {
    return example->weak || streq(example->kind, kind_name(KIND_TIMEOUT)) || of_report->no_cause;
}

static char *without_line(const char *title, int64_t line) {
    AUTO_FREE char *number = xasprintf(":%" PRId64, line);
    const char *place = strstr(title, " at "), *at = place ? strstr(place, number) : NULL;
    return at ? xasprintf("%.*s%s", (int) (at - title), title, at + strlen(number)) : xstrdup(title);
}

bool finding_has_moved(const Finding *finding, const Example *example) {
    AUTO_FREE char *before = without_line(example->title, example->line);
    AUTO_FREE char *now = without_line(finding->signature.title, finding->signature.line);
    return !finding->signature.weak && streq(before, now);
}

/* Fewer suspects name the faulty module more exactly, so the example takes them. More suspects do not: either
 * another module has gone wrong too, or there is no majority any more. */
static RecheckResult result_of_disagreement(const Signature *before, const Signature *now) {
    if (!signature_has_suspects(now))
        return RESULT_UNCLEAR;
    return !signature_has_suspects(before) || strv_contains_all(&before->vote.suspects, &now->vote.suspects)
               ? RESULT_RENAMED
               : RESULT_FAILS;
}

/* before is the signature of the example's report. */
static RecheckResult result_of(const Example *example, const Signature *before, const Finding *finding,
                               Strv *silent) {
    if (finding->report && streq(finding->signature.id, example->signature))
        return RESULT_FAILS;
    switch (agreement_of(before, finding->answers, silent)) {
    case AGREEMENT_REACHED:
        return RESULT_FIXED;
    case AGREEMENT_MISSING:
        return result_of_disagreement(before, &finding->signature);
    case AGREEMENT_TOO_FEW:
        return RESULT_SILENT;
    case AGREEMENT_UNKNOWN:
        break;
    }
    if (!finding->report)
        return RESULT_FIXED;

    const bool same_build = streq(finding->stamp, example->stamp);
    const bool same_kind = streq(example->kind, kind_name(finding->signature.kind));
    if (example->outdated && (same_build || (same_kind && had_poor_report(example, before))))
        return RESULT_RENAMED;
    if (finding_has_moved(finding, example))
        return RESULT_MOVED;
    /* A hang whose stack could not be taken has no place. */
    const bool placeless = same_kind && finding->signature.kind == KIND_TIMEOUT && !finding->signature.file;
    return finding->signature.weak || placeless ? RESULT_UNCLEAR : RESULT_FIXED;
}

static bool is_nearer(const Example *example, const Example *other, int64_t line) {
    const int64_t own = llabs(example->line - line), others = llabs(other->line - line);
    return own < others || (own == others && example->id < other->id);
}

/* A function may have two bugs with the same title. Once one is fixed, its input may run on and hit the
 * other, which looks like a moved line. If the inputs of both now fail at one place, that place belongs to
 * the bug whose old line was nearer. Returns whether that is another bug than this example's, and if so
 * rechecks it. */
static int runs_into_another(JobContext *job, const Example *example, const Finding *finding) {
    CLEANUP(example_list_done) ExampleList examples = { 0 };
    Db *db = job->triage->daemon.db;

    int r = example_list_brief_of_target(db, example->target, &examples);
    LIST_FOREACH (brief, &examples) {
        CLEANUP(example_done) Example other = { 0 };
        if (r < 0 || brief->passes || !finding_has_moved(finding, brief) ||
            !is_nearer(brief, example, finding->signature.line) ||
            (r = example_get(db, brief->id, &other)) < 0)
            continue;
        CLEANUP(finding_done) Finding its = finding_of_example(&other);
        r = finding_replay(job, &its, 1, 0);
        if (r == 0 && its.report && streq(its.signature.id, finding->signature.id))
            return job_recheck(job, other.id) ?: true;
    }
    return r;
}

static void take_result(const Triage *triage, Example *example, const Finding *finding,
                        RecheckResult result) {
    /* Variants are matched by their lines, so those must follow an edit. */
    const bool is_refreshed = example->variant && result == RESULT_FAILS && !finding->signature.is_mismatch;
    if (result == RESULT_RENAMED || result == RESULT_MOVED || is_refreshed) {
        str_replace(&example->report, xstrdup(finding->report));
        example_set_signature(triage, example, &finding->signature);
        example->unsifted |= result == RESULT_RENAMED;
    }
    if (result != RESULT_UNCLEAR && result != RESULT_SILENT) {
        example->passes = result == RESULT_FIXED;
        example->waived = false;
    }
    /* An example that passes has no new report, and so stays outdated. */
    example->outdated &= example->passes;
    str_replace(&example->stamp, xstrdup(finding->stamp));
}

/* A fix may uncover another bug, and a module may be silent because it crashes. */
static bool may_show_another_bug(RecheckResult result) {
    return result == RESULT_FIXED || result == RESULT_SILENT;
}

/* uncovered is the finding as the most telling variant sees it. */
static int file_recheck(JobContext *job, Example *example, const Finding *finding, const Finding *uncovered,
                        RecheckResult result, const Strv *silent, const KeptArtifacts *kept, Strv *unused) {
    const Revisions revisions = { finding->first_bad_revision, finding->first_bad_revision,
                                  finding->last_good_revision };
    Db *db = job->triage->daemon.db;
    int64_t other_id;

    const bool was_outdated = example->outdated, was_failing = !example->passes;
    const bool was_silent = example->silent_modules, had_suspects = example->suspects;
    take_result(job->triage, example, finding, result);
    int r = silence_note(db, example, silent) ?: example_save(db, example);
    if (r == 0 && was_failing && example->passes)
        r = shapes_split_off(job->triage, example);
    if (r == 0 && was_failing && example->passes && example->variant && !example->witness && finding->report)
        r = witnesses_split_off(job->triage, example, finding);
    if (r == 0 && was_silent && result == RESULT_FAILS)
        r = shapes_split_off_late(job->triage, example);
    if (r == 0 && had_suspects && result == RESULT_RENAMED)
        r = example_merge_bugs(job->triage, example);
    r = r ?: bug_review(db, example->bug_id, &revisions);
    if (r == 0 && was_outdated)
        r = example_separate(job->triage, example->id);
    r = r ?: kept_file(job, example, kept, unused);
    if (r == 0 && may_show_another_bug(result) && (r = finding_is_news(job->triage, uncovered)) > 0)
        r = finding_file(job->triage, uncovered, time_now(), ABSENT, &other_id, unused);
    return r;
}

/* Names the other fault that an example's input now shows. It takes one more run, since the comparison
 * replaces the finding that it starts from. */
static int name_uncovered(JobContext *job, const Finding *finding, Finding *named) {
    *named = finding_again(finding);
    int r = finding_replay_until_it_fails(job, named) ?: finding_compare(job, named, NULL);
    named->unconfirmed = true;
    if (r == 0 && (r = finding_is_news(job->triage, named)) > 0)
        r = finding_trace(job, named);
    return r;
}

/* Returns whether the example is to be replayed, and then reads it again. */
static int settle_variant(JobContext *job, Example *example) {
    if (!example_lacks_variant(job->triage, example))
        return true;
    const int r = example_find_variant(job, example);
    if (r <= 0)
        return r;
    return example_get(job->triage->daemon.db, example->id, example)
               ?: !example_is_current(job->triage, example);
}

int job_recheck(JobContext *job, int64_t example_id) {
    CLEANUP(example_done) Example example = { 0 }, now = { 0 };
    CLEANUP(kept_done) KeptArtifacts kept = { 0 };
    CLEANUP(strv_done) Strv unused = { 0 }, silent = { 0 };
    CLEANUP(finding_done) Finding named = { 0 };

    int r = example_get(job->triage->daemon.db, example_id, &example) ?: settle_variant(job, &example);
    if (r <= 0)
        return r;
    CLEANUP(signature_done) Signature before =
        triage_sign(job->triage, example.target, example.report, false);
    CLEANUP(finding_done) Finding finding = finding_of_example(&example);
    finding.ask = before.is_mismatch ? ASK_ALWAYS : ASK_ON_MISMATCH;
    r = finding_replay(job, &finding, is_flaky(&example) ? FLAKY_RUNS : RUNS, 0);
    if (r < 0)
        return r;

    RecheckResult result = result_of(&example, &before, &finding, &silent);
    if (result == RESULT_MOVED && (r = runs_into_another(job, &example, &finding)) > 0) {
        result = RESULT_FIXED;
        r = 0;
    }
    /* A fix may cover only the reproducer, so try the bug's other inputs too. */
    if (r == 0 && result == RESULT_FIXED && !example.passes)
        r = shapes_recheck(job, &example) ?: kept_replay(job, &example, &kept);
    if (r == 0 && finding.report && (!example_is_open(&example) || may_show_another_bug(result)))
        r = finding_trace(job, &finding);
    if (r == 0 && finding.report && finding.variant && may_show_another_bug(result))
        r = name_uncovered(job, &finding, &named);
    if (r < 0)
        return r;

    r = job_reread(job, &example, &now);
    if (r > 0)
        r = file_recheck(job, &now, &finding, named.report ? &named : &finding, result, &silent, &kept,
                         &unused);
    return triage_commit(job->triage, r, &unused);
}

int job_sift(JobContext *job, int64_t example_id) {
    CLEANUP(example_done) Example example = { 0 }, now = { 0 };
    CLEANUP(kept_done) KeptArtifacts kept = { 0 };
    CLEANUP(strv_done) Strv unused = { 0 };
    Db *db = job->triage->daemon.db;

    int r = example_get(db, example_id, &example) ?: kept_replay(job, &example, &kept);
    if (r < 0)
        return r;
    r = job_reread(job, &example, &now);
    if (r > 0) {
        now.unsifted = false;
        r = example_save(db, &now) ?: kept_file(job, &now, &kept, &unused);
    }
    return triage_commit(job->triage, r, &unused);
}
