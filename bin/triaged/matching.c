/* Which example and which bug a finding is of. That goes by its signature, but for a tie between modules. A
 * tie names all who answered, the innocent too, and so is the same fault as a mismatch whose suspects it
 * contains, whichever of the two comes first. */
#include "base/text.h"
#include "triaged.h"

/* An ignored tie must not swallow a finding that says more, and a bug's other examples must not be renamed.
 */
static int may_narrow(Db *db, const Example *example) {
    CLEANUP(bug_done) Bug bug = { 0 };
    return bug_get(db, example->bug_id, &bug) ?: bug.status != BUG_IGNORED && bug.example_id == example->id;
}

static int match_by_suspects(const Triage *triage, const Finding *finding, Filing *filing) {
    CLEANUP(example_list_done) ExampleList examples = { 0 };
    const Signature *found = &finding->signature;
    Db *db = triage->daemon.db;

    const int r = example_list_with_suspects(db, finding->target, &examples);
    LIST_FOREACH (example, &examples) {
        CLEANUP(signature_done) Signature known =
            triage_sign(triage, example->target, example->report, false);
        if (!signature_has_suspects(&known) || !streq(known.subject, found->subject))
            continue;
        if (signature_is_tie(found) && strv_contains_all(&found->vote.suspects, &known.vote.suspects)) {
            *filing = (Filing){ example->id, example->bug_id, false };
            break;
        }
        if (filing->bug_id == ABSENT && signature_is_tie(&known) &&
            strv_contains_all(&known.vote.suspects, &found->vote.suspects) && may_narrow(db, example) > 0)
            *filing = (Filing){ example->id, example->bug_id, true };
    }
    return r;
}

int finding_match(const Triage *triage, const Finding *finding, Filing *ret_filing) {
    const Signature *signature = &finding->signature;

    *ret_filing = (Filing){ 0 };
    const int r = example_match(triage->daemon.db, finding->target, signature->id, signature->shape ?: "",
                                &ret_filing->example_id, &ret_filing->bug_id);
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
