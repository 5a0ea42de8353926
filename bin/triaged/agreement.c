#include "agreement.h"

static Strv former_majority(const Signature *before) {
    Strv majority = { 0 };
    for (size_t i = 0; signature_has_suspects(before) && i < json_array_size(before->answers); i++) {
        const char *module = json_get_text(json_array_get(before->answers, i), "module");
        if (answers_have(before->answers, module) && !strv_contains(&before->vote.suspects, module))
            strv_add(&majority, module);
    }
    return majority;
}

Agreement agreement_of(const Signature *before, const json_t *answers, Strv *silent) {
    CLEANUP(vote_done) Vote now = answers_vote(answers);
    CLEANUP(strv_done) Strv majority = former_majority(before);
    /* Until its modules have been asked, either of the printed pair may be wrong. */
    const Strv *suspects = signature_has_suspects(before) ? &before->vote.suspects : &before->pair;

    if (suspects->count == 0 || (!signature_has_suspects(before) && now.answered == 0))
        return AGREEMENT_UNKNOWN;
    STRV_FOREACH (module, suspects)
        if (!answers_have(answers, module))
            strv_add(silent, module);
    /* The suspects have nobody left to agree with. */
    if (silent->count == 0 && now.answered == suspects->count)
        strv_extend(silent, &majority);
    if (silent->count > 0)
        return AGREEMENT_UNHEARD;

    STRV_FOREACH (module, suspects)
        if (strv_contains(&now.suspects, module))
            return AGREEMENT_MISSING;
    return AGREEMENT_REACHED;
}
