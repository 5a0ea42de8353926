/* Bringing an example up to date with its target's variants. */
#include "base/text.h"
#include "db/build.h"
#include "fault.h"
#include "job.h"
#include "target/target.h"

/* How well a variant can stand for the build in which an example failed. */
typedef enum Fit {
    FIT_NONE,
    FIT_COULD_SEE,  /* it has the sanitizer that reported the failure, and passes */
    FIT_FAILS,      /* it has that sanitizer, and fails in another way */
    FIT_SAME_FAULT, /* under another name */
    FIT_SAME_REPORT,
} Fit;

/* Those of which a build needs one to see what the report shows; 0 if any build may. */
static unsigned sanitizers_needed(const Example *example, const Signature *signature) {
    static const struct {
        const char *words;
        unsigned sanitizers;
    } table[] = {
        { "LeakSanitizer: ", SANITIZER_LEAK | SANITIZER_ADDRESS },
        { "AddressSanitizer: ", SANITIZER_ADDRESS },
        { "MemorySanitizer: ", SANITIZER_MEMORY },
        { "ThreadSanitizer: ", SANITIZER_THREAD },
        { ": runtime error: ", SANITIZER_UNDEFINED },
    };
    for (size_t i = 0; !signature->no_cause && i < ARRAY_SIZE(table); i++)
        if (strstr(example->report, table[i].words))
            return table[i].sanitizers;
    return 0;
}

/* Whether the variant did not show the bug even while the example failed. */
static bool was_unaffected(const Example *example, const VariantBuild *variant) {
    AUTO_JSON json_t *unaffected = json_loads(example->unaffected ?: "{}", 0, NULL);
    return variant->name && json_object_get(unaffected, variant->name);
}

static Fit fit_of(const Example *example, const Signature *before, const VariantBuild *variant,
                  const Finding *finding) {
    const Signature *now = &finding->signature;
    const unsigned needed = sanitizers_needed(example, before);

    if (finding->report &&
        (streq(now->printed_id, before->printed_id) || finding_has_moved(finding, example)))
        return FIT_SAME_REPORT;
    if (finding->report && !example->passes &&
        (faults_coincide(before, now) || fault_may_follow(before, now) || fault_may_follow(now, before)))
        return FIT_SAME_FAULT;
    if ((needed != 0 && (variant->sanitizers & needed) == 0) || was_unaffected(example, variant))
        return FIT_NONE;
    return finding->report ? FIT_FAILS : FIT_COULD_SEE;
}

/* Replays the example under the variants, and gives the replay of the one that fits best. */
static int find_best_fit(JobContext *job, const Example *example, const VariantBuilds *variants,
                         Finding *best, Fit *ret_fit) {
    CLEANUP(signature_done) Signature before =
        triage_sign(job->triage, example->target, example->report, false);
    bool all_answered = true;
    Fit best_fit = FIT_NONE;

    LIST_FOREACH (variant, variants) {
        CLEANUP(finding_done) Finding finding = finding_of_example(example);
        str_replace(&finding.variant, xstrdup(variant->name));
        finding.ask = ASK_NEVER;
        const int64_t runs = example->reproduced < example->runs ? FLAKY_RUNS : 1;
        const int r = variant->stamp ? finding_replay(job, &finding, runs, 0) : -EAGAIN;
        if (r < 0 && r != -EAGAIN)
            return r;
        all_answered &= r == 0;

        const Fit fit = r == 0 ? fit_of(example, &before, variant, &finding) : FIT_NONE;
        if (fit > best_fit) {
            finding_done(best);
            *best = finding;
            finding = (Finding){ 0 };
            best_fit = fit;
        }
        if (fit == FIT_SAME_REPORT)
            break;
    }
    /* The one that could not run may be the one that still fails. */
    *ret_fit = all_answered || best_fit >= FIT_SAME_FAULT ? best_fit : FIT_NONE;
    return 0;
}

static const VariantBuild *find_by_stamp(const VariantBuilds *variants, const char *stamp) {
    LIST_FOREACH (variant, variants)
        if (variant->stamp && streq(variant->stamp, stamp))
            return variant;
    return NULL;
}

int example_find_variant(JobContext *job, const Example *example) {
    Triage *triage = job->triage;
    CLEANUP(variant_builds_done) VariantBuilds variants =
        build_variants(triage, example->target, example->campaign_id);
    AUTO_FREE char *stamp =
        xstrdup(build_stamp(triage, example->target, example->campaign_id, NULL, false) ?: "");
    const VariantBuild *unchanged = find_by_stamp(&variants, example->stamp);
    CLEANUP(finding_done) Finding best = { 0 };
    CLEANUP(example_done) Example now = { 0 };
    Fit fit = FIT_NONE;

    int r = unchanged ? 0 : find_best_fit(job, example, &variants, &best, &fit);
    if (r < 0)
        return r;
    r = job_reread(job, example, &now);
    if (r <= 0)
        return db_end(triage->daemon.db, r);

    const bool is_found = unchanged || fit != FIT_NONE;
    if (is_found)
        str_replace(&now.variant, xstrdup(unchanged ? unchanged->name : best.variant));
    /* An empty stamp leaves the verdict to the usual recheck. */
    if (!unchanged)
        str_replace(&now.stamp, xstrdup(is_found ? "" : stamp));
    if (fit == FIT_SAME_FAULT) {
        str_replace(&now.report, xstrdup(best.report));
        example_set_signature(triage, &now, &best.signature);
        now.unsifted = true;
    }
    r = fit == FIT_SAME_FAULT ? example_merge_namesakes(triage, &now) : 0;
    return db_end(triage->daemon.db, r ?: example_save(triage->daemon.db, &now)) ?: is_found;
}

bool compare_is_due(Triage *triage, const Example *example) {
    return example->variant && !example->witness && example_is_open(example) &&
           !example_lacks_variant(triage, example) &&
           !build_is(triage, example->target, example->campaign_id, NULL, example->compared ?: "");
}

/* The variants that have a failing example in its bug. Their own rechecks keep those up to date. */
static int list_failing_variants(Db *db, const Example *example, Strv *variants) {
    CLEANUP(example_list_done) ExampleList examples = { 0 };
    const int r = example_list(db, example->bug_id, &examples);

    LIST_FOREACH (other, &examples)
        if (other->variant && !other->passes && streq(other->target, example->target))
            strv_add(variants, other->variant);
    return r;
}

/* The finding says why the example fails, and so takes over the naming of its bug. */
static int rename_bug(const Triage *triage, const Example *example, const Finding *finding, Strv *unused) {
    CLEANUP(example_done) Example naming = example_of_finding(finding);
    Db *db = triage->daemon.db;

    naming.bug_id = example->bug_id;
    int r = build_find_id(db, finding->stamp, &naming.build_id);
    r = r ?: example_adopt(triage, &naming, finding, unused);
    r = r ?: example_save(db, &naming);
    r = r ?: example_set_outranked(db, example->id);
    r = r ?: witnesses_file(triage, example->bug_id, finding, unused);
    return r ?: example_merge_namesakes(triage, &naming);
}

int job_compare(JobContext *job, int64_t example_id) {
    CLEANUP(example_done) Example example = { 0 }, now = { 0 };
    CLEANUP(strv_done) Strv failing = { 0 }, unused = { 0 };
    Triage *triage = job->triage;
    Db *db = triage->daemon.db;

    int r = example_get(db, example_id, &example) ?: list_failing_variants(db, &example, &failing);
    if (r < 0 || !compare_is_due(triage, &example) || !example_is_current(triage, &example))
        return r;
    AUTO_FREE char *stamp = xstrdup(build_stamp(triage, example.target, example.campaign_id, NULL, false));
    CLEANUP(finding_done) Finding finding = finding_of_example(&example);
    finding.report = xstrdup(example.report);
    finding.signature = triage_sign(triage, example.target, example.report, false);
    finding.stamp = xstrdup(example.stamp);
    const bool was_vague = fault_is_vague(&finding.signature);
    r = finding_compare(job, &finding, &failing) ?: unrelated_examine(job, &finding);
    if (r < 0)
        return r;
    /* A variant that gave no verdict is tried again after the next build, and not for ever. */
    str_replace(&finding.comparison.stamp, TAKE(stamp));

    r = job_reread(job, &example, &now);
    if (r <= 0)
        return db_end(db, r);
    if (was_vague && !fault_is_vague(&finding.signature)) {
        r = rename_bug(triage, &now, &finding, &unused);
    } else {
        example_set_comparison(&now, &finding.comparison);
        r = example_save(db, &now) ?: witnesses_file(triage, now.bug_id, &finding, &unused);
    }
    return triage_commit(triage, r ?: unrelated_file(triage, &finding, time_now(), &unused), &unused);
}
