/* Which example and which bug a finding belongs to. The signature decides, except in a tie, where no modules
 * have a majority. A tie names every module that answered as a suspect, including the innocent. So it is
 * taken for the same fault as a mismatch whose suspects it includes, whichever is found first. */
#include "base/text.h"
#include "triaged.h"

static bool have_one_subject(const Signature *a, const Signature *b) {
    return signature_has_suspects(a) && signature_has_suspects(b) && streq(a->subject, b->subject);
}

static bool is_tie_including(const Signature *tie, const Signature *other) {
    return have_one_subject(tie, other) && signature_is_tie(tie) &&
           strv_contains_all(&tie->vote.suspects, &other->vote.suspects);
}

static int match_by_suspects(const Triage *triage, const Finding *finding, Filing *filing) {
    CLEANUP(example_list_done) ExampleList examples = { 0 };
    Db *db = triage->daemon.db;

    int r = example_list_with_suspects(db, finding->target, &examples);
    LIST_FOREACH (example, &examples) {
        CLEANUP(signature_done) Signature known =
            triage_sign(triage, example->target, example->report, false);
        CLEANUP(bug_done) Bug bug = { 0 };

        r = r ?: bug_get(db, example->bug_id, &bug);
        /* An ignored bug would hide what may be another module's fault. */
        if (r < 0 || bug.status == BUG_IGNORED)
            continue;
        if (is_tie_including(&finding->signature, &known)) {
            *filing = (Filing){ .example_id = example->id, .bug_id = example->bug_id };
            break;
        }
        if (filing->bug_id == ABSENT && bug.example_id == example->id &&
            is_tie_including(&known, &finding->signature))
            *filing = (Filing){ .example_id = example->id, .bug_id = example->bug_id, .narrows = true };
    }
    return r;
}

/* Merges the bug id into into_id, unless it has been reported, ignored or split off. */
static int merge_if_untouched(Db *db, int64_t into_id, int64_t id) {
    CLEANUP(bug_done) Bug into = { 0 }, bug = { 0 };

    const int r = bug_get(db, into_id, &into) ?: bug_get(db, id, &bug);
    if (r < 0 || into.id == bug.id || bug.status != BUG_NEW || bug.url || bug.split_from != ABSENT)
        return r;
    return bug_merge(db, into.id, bug.id);
}

int example_merge_bugs(const Triage *triage, const Example *narrowed) {
    CLEANUP(signature_done) Signature own = triage_sign(triage, narrowed->target, narrowed->report, false);
    CLEANUP(example_list_done) ExampleList examples = { 0 };
    Db *db = triage->daemon.db;

    int r = example_list_with_suspects(db, narrowed->target, &examples);
    LIST_FOREACH (example, &examples) {
        CLEANUP(signature_done) Signature other =
            triage_sign(triage, example->target, example->report, false);
        if (r == 0 && streq(other.id, own.id))
            r = merge_if_untouched(db, example->bug_id, narrowed->bug_id);
        else if (r == 0 && is_tie_including(&other, &own))
            r = merge_if_untouched(db, narrowed->bug_id, example->bug_id);
    }
    return r;
}

int example_merge_namesakes(const Triage *triage, const Example *renamed) {
    CLEANUP(example_list_done) ExampleList examples = { 0 };
    Db *db = triage->daemon.db;

    int r = renamed->witness ? 0 : example_list_failing(db, renamed->target, &examples);
    LIST_FOREACH (other, &examples) {
        if (r < 0 || other->witness || !streq(other->signature, renamed->signature))
            continue;
        const int64_t older = MIN(other->bug_id, renamed->bug_id),
                      newer = MAX(other->bug_id, renamed->bug_id);
        r = merge_if_untouched(db, older, newer) ?: merge_if_untouched(db, newer, older);
    }
    return r;
}

int finding_is_known(const Triage *triage, const Finding *finding) {
    int64_t example_id, bug_id;
    return example_match(triage->daemon.db, finding->target, finding->signature.id,
                         finding->signature.shape ?: "", &example_id, &bug_id)
               ?: example_id != ABSENT;
}

int finding_match(const Triage *triage, const Finding *finding, Filing *ret_filing) {
    const Signature *signature = &finding->signature;

    *ret_filing = (Filing){ 0 };
    const int r = example_match(triage->daemon.db, finding->target, signature->id, signature->shape ?: "",
                                &ret_filing->example_id, &ret_filing->bug_id);
    if (r == 0 && ret_filing->example_id == ABSENT && finding->variant && !signature->is_mismatch)
        return finding_match_variants(triage, finding, ret_filing);
    if (r < 0 || ret_filing->bug_id != ABSENT || !signature_has_suspects(signature))
        return r;
    return match_by_suspects(triage, finding, ret_filing);
}

int finding_is_news(const Triage *triage, const Finding *finding) {
    CLEANUP(bug_done) Bug bug = { 0 };
    Filing filing;

    if (!finding->report)
        return false;
    int r = finding_match(triage, finding, &filing);
    if (r == 0 && filing.bug_id != ABSENT)
        r = bug_get(triage->daemon.db, filing.bug_id, &bug);
    return r < 0 ? r : filing.bug_id == ABSENT || bug.status == BUG_FIXED;
}
