/* A bug that several variants see. The most telling report names it, and its example is the bug's own. Each
 * other variant that fails has a witness: an example that is replayed when that variant is rebuilt, and so
 * holds the bug open, but whose signature does not decide what belongs to the bug. */
#include "base/text.h"
#include "db/build.h"
#include "fault.h"
#include "triaged.h"

static bool is_of_variant(const Example *example, const Finding *finding) {
    return streq(example->target, finding->target) && example->variant &&
           streq(example->variant, finding->variant);
}

/* Unless an example of the finding's variant still fails. A witness that has passed is used again. */
static int add_witness(const Triage *triage, int64_t bug_id, const Finding *finding, Strv *unused) {
    CLEANUP(example_list_done) ExampleList examples = { 0 };
    CLEANUP(example_done) Example fresh = { .bug_id = bug_id, .witness = true };
    Example *witness = &fresh;
    Db *db = triage->daemon.db;

    int r = example_list(db, bug_id, &examples);
    LIST_FOREACH (example, &examples) {
        if (is_of_variant(example, finding) && !example->passes)
            return 0;
        if (is_of_variant(example, finding) && example->witness)
            witness = example;
    }
    witness->passes = witness->waived = witness->minimised = false;
    witness->runs = finding->runs;
    witness->reproduced = finding->reproduced;
    r = r ?: build_find_id(db, finding->stamp, &witness->build_id);
    r = r ?: example_adopt(triage, witness, finding, unused);
    return r ?: example_save(db, witness);
}

int witnesses_file(const Triage *triage, int64_t bug_id, const Finding *finding, Strv *unused) {
    int r = finding->variant ? add_witness(triage, bug_id, finding, unused) : 0;
    LIST_FOREACH (witness, &finding->comparison.witnesses)
        r = r ?: add_witness(triage, bug_id, witness, unused);
    return r;
}

int unrelated_file(const Triage *triage, const Finding *finding, int64_t found_at, Strv *unused) {
    int64_t example_id;
    int r = 0;

    LIST_FOREACH (other, &finding->comparison.unrelated)
        if (r == 0 && (r = finding_is_news(triage, other)) > 0)
            r = finding_file(triage, other, found_at, ABSENT, &example_id, unused);
    return r;
}

int witnesses_split_off(const Triage *triage, const Example *fixed, const Finding *finding) {
    CLEANUP(example_list_done) ExampleList examples = { 0 };
    Db *db = triage->daemon.db;
    bool is_first = true;

    int r = example_list(db, fixed->bug_id, &examples);
    LIST_FOREACH (example, &examples) {
        if (r < 0 || !example->witness || example->passes || !streq(example->target, fixed->target) ||
            !streq(example->signature, finding->signature.id))
            continue;
        if (is_first) {
            example->witness = is_first = false;
            r = example_save(db, example)
                    ?: example_add_hit(db, example->id, example->target, time_now(), finding->cost);
        }
        r = r ?: example_leave_bug(triage, example);
    }
    return r;
}

/* Whether a variant of the finding calls it what the example's variant calls its bug. Too many faults end in
 * one vague way for that to count. */
static bool shares_name(const Finding *finding, const Signature *known) {
    if (fault_is_vague(known))
        return false;
    LIST_FOREACH (witness, &finding->comparison.witnesses)
        if (faults_are_alike(&witness->signature, known))
            return true;
    return faults_are_alike(&finding->signature, known);
}

int finding_match_variants(const Triage *triage, const Finding *finding, Filing *filing) {
    CLEANUP(example_list_done) ExampleList examples = { 0 };
    const Signature *own = &finding->signature;
    const Example *naming = NULL;

    const int r = example_list_failing(triage->daemon.db, finding->target, &examples);
    LIST_FOREACH (example, &examples) {
        CLEANUP(signature_done) Signature known =
            triage_sign(triage, example->target, example->report, false);
        if (!naming || naming->bug_id != example->bug_id)
            naming = example;

        const bool is_named = example == naming;
        if (shares_name(finding, &known) ||
            (is_named && (faults_are_alike(own, &known) || faults_differ_in_reach(own, &known)))) {
            const bool renames =
                is_named && !example->witness && fault_is_vague(&known) && !fault_is_vague(own);
            *filing = (Filing){ .example_id = renames ? ABSENT : naming->id,
                                .bug_id = naming->bug_id,
                                .outranked_id = renames ? naming->id : 0 };
            break;
        }
    }
    return r;
}
