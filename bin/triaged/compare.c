/* Replaying a finding's input under the target's other variants, and sorting their failures into faults. */
#include "base/text.h"
#include "fault.h"
#include "job.h"

/* One input under several variants. */
typedef struct Trial {
    FindingList failures; /* the most telling first; among equals, in the order of the variants */
    Strv passing;
    bool is_complete; /* no variant that can run was left out to save time, or failed to give a verdict */
} Trial;

static void trial_done(Trial *trial) {
    finding_list_done(&trial->failures);
    strv_done(&trial->passing);
}

/* Takes the finding over if it has failed. */
static void trial_add(Trial *trial, Finding *finding) {
    if (!finding->report) {
        strv_add(&trial->passing, finding->variant);
        return;
    }
    finding_list_take(&trial->failures, finding);
    Finding *const first = trial->failures.items;
    for (Finding *at = first + trial->failures.count - 1;
         at > first && fault_rank(&at->signature) > fault_rank(&at[-1].signature); at--) {
        const Finding better = *at;
        *at = at[-1];
        at[-1] = better;
    }
}

/* Runs the input under each variant, and adds own in its turn. Once a failure has turned out to be a known
 * bug, a variant is run only if it has a sanitizer that the others lack, and so may see a second fault. */
static int trial_run(JobContext *job, Finding *own, const Strv *skipped, Trial *trial) {
    const Triage *triage = job->triage;
    CLEANUP(finding_done) Finding subject = finding_again(own);
    CLEANUP(variant_builds_done) VariantBuilds variants =
        build_variants(job->triage, own->target, own->campaign_id);
    const VariantBuild *first = variant_builds_find(&variants, own->variant);
    unsigned checked = first ? first->sanitizers : 0;

    int is_known = own->report && !skipped ? finding_is_known(triage, own) : false;
    const bool is_known_hang = is_known > 0 && own->signature.kind == KIND_TIMEOUT;
    if (!first)
        trial_add(trial, own);
    trial->is_complete = true;
    LIST_FOREACH (variant, &variants) {
        if (variant == first)
            trial_add(trial, own);
        if (is_known < 0 || variant == first || !variant->stamp ||
            (skipped && strv_contains(skipped, variant->name)))
            continue;
        if (is_known_hang || (is_known && (variant->sanitizers & ~checked) == 0)) {
            trial->is_complete = false;
            continue;
        }
        CLEANUP(finding_done) Finding other = finding_again(&subject);
        str_replace(&other.variant, xstrdup(variant->name));
        other.ask = ASK_NEVER;
        other.unconfirmed = true;
        const int r = finding_replay(job, &other, 1, 0);
        if (r < 0 && r != -EAGAIN)
            return r;
        trial->is_complete &= r == 0;
        if (r < 0)
            continue;
        checked |= variant->sanitizers;
        if (!is_known && other.report && !skipped)
            is_known = finding_is_known(triage, &other);
        trial_add(trial, &other);
    }
    return MIN(is_known, 0);
}

/* An earlier failure that shows the same fault as the one at index; or else index. */
static size_t find_related(const FindingList *failures, size_t index) {
    const Signature *signature = &failures->items[index].signature;

    for (size_t i = 0; i < index; i++)
        if (faults_coincide(signature, &failures->items[i].signature))
            return i;
    for (size_t i = 0; i < index; i++)
        if (fault_may_follow(signature, &failures->items[i].signature))
            return i;
    return index;
}

static json_t *list_unaffected(const Trial *trial, const size_t *leaders, size_t leader) {
    json_t *unaffected = must_have(json_object());

    STRV_FOREACH (variant, &trial->passing)
        (void) json_object_set_new(unaffected, variant, json_null());
    for (size_t i = 0; i < trial->failures.count; i++)
        if (leaders[i] != leader)
            json_put_text(unaffected, trial->failures.items[i].variant,
                          trial->failures.items[i].signature.title);
    return unaffected;
}

/* Gives the finding that names the fault which the variant own shows, or the most telling if that has passed.
 * The trial's other failures go into its comparison. */
static Finding trial_conclude(Trial *trial, const char *own, const char *stamp) {
    Finding *failures = trial->failures.items;
    const size_t count = trial->failures.count;
    AUTO_FREE size_t *leaders = xcalloc(count, sizeof *leaders);
    size_t chosen = 0;
    bool is_direct = false;

    for (size_t i = 0; i < count; i++) {
        const size_t related = find_related(&trial->failures, i);
        leaders[i] = related == i ? i : leaders[related];
        if (!streq(failures[i].variant, own))
            continue;
        chosen = leaders[i];
        is_direct = faults_coincide(&failures[i].signature, &failures[chosen].signature);
        /* It stands for the time that the engine has lost. */
        failures[chosen].cost = failures[i].cost;
    }
    for (size_t i = 0; i < count; i++)
        if (leaders[i] == i)
            failures[i].comparison = (Comparison){ .unaffected = list_unaffected(trial, leaders, i),
                                                   .stamp = trial->is_complete ? xstrdup(stamp) : NULL };
    for (size_t i = 0; i < count; i++)
        if (leaders[i] != i)
            finding_list_take(&failures[leaders[i]].comparison.witnesses, &failures[i]);

    Finding result = failures[chosen];
    failures[chosen] = (Finding){ 0 };
    result.comparison.is_indirect = !is_direct;
    for (size_t i = 0; i < count; i++)
        if (leaders[i] == i && i != chosen)
            finding_list_take(&result.comparison.unrelated, &failures[i]);
    return result;
}

int finding_compare(JobContext *job, Finding *finding, const Strv *skipped) {
    CLEANUP(trial_done) Trial trial = { 0 };

    if (!finding->variant)
        return 0;
    AUTO_FREE char *own = xstrdup(finding->variant);
    AUTO_FREE char *stamp =
        xstrdup(build_stamp(job->triage, finding->target, finding->campaign_id, NULL, false) ?: "");
    const int r = trial_run(job, finding, skipped, &trial);
    if (r == 0 && trial.failures.count > 0) {
        finding_done(finding);
        *finding = trial_conclude(&trial, own, stamp);
    }
    return r;
}

int unrelated_examine(JobContext *job, Finding *finding) {
    int r = 0;

    LIST_FOREACH (other, &finding->comparison.unrelated) {
        if (r == 0 && other->signature.is_mismatch)
            r = finding_ask_modules(job, other);
        if (r == 0 && (r = finding_is_news(job->triage, other)) > 0)
            r = finding_trace(job, other);
    }
    return r;
}
