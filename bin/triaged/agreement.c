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

static int64_t group_of(const json_t *answers, const char *module) {
    return json_get_count(answers_find(answers, module), "group");
}

/* Compares a suspect with the modules that outvoted it before. The new vote alone would clear it if those had
 * merely stopped answering. */
static bool is_outvoted_as_before(const json_t *answers, const char *suspect, const Strv *majority) {
    size_t answering = 0, agreeing = 0;
    STRV_FOREACH (module, majority) {
        answering += answers_have(answers, module);
        agreeing += group_of(answers, module) == group_of(answers, suspect);
    }
    return answering > 0 && 2 * agreeing <= answering;
}

static void add_those_without_answer(const json_t *answers, Strv *silent) {
    for (size_t i = 0; i < json_array_size(answers); i++) {
        const char *module = json_get_text(json_array_get(answers, i), "module");
        if (!answers_have(answers, module))
            strv_add(silent, module);
    }
}

Agreement agreement_of(const Signature *before, const json_t *answers, Strv *silent) {
    CLEANUP(vote_done) Vote now = answers_vote(answers);
    CLEANUP(strv_done) Strv majority = former_majority(before);
    /* Until its modules have been asked, either of the printed pair may be wrong. */
    const Strv *suspects = signature_has_suspects(before) ? &before->vote.suspects : &before->pair;

    if (!before->is_mismatch || (!signature_has_suspects(before) && !answers))
        return AGREEMENT_UNKNOWN;
    STRV_FOREACH (module, suspects)
        if (!answers_have(answers, module))
            strv_add(silent, module);
    if (suspects->count == 0 && now.answered < 2)
        add_those_without_answer(answers, silent);
    /* The suspects have nobody left to agree with. */
    if (silent->count == 0 && now.answered == suspects->count)
        strv_extend(silent, &majority);
    if (silent->count > 0)
        return AGREEMENT_TOO_FEW;

    STRV_FOREACH (module, suspects)
        if (strv_contains(&now.suspects, module) || is_outvoted_as_before(answers, module, &majority))
            return AGREEMENT_MISSING;
    return suspects->count == 0 && now.suspects.count > 0 ? AGREEMENT_MISSING : AGREEMENT_REACHED;
}
