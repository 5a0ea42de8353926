#include "signature/moved.h"

#include "base/text.h"

const char *function_bare_name(const char *name) {
    for (const char *at = name; *at; at++)
        if ((*at == ':' || *at == '.') && at[1] != '\0')
            name = at + 1;
    return name;
}

/* Which two modules a mismatch names depends on which ones there are. */
static bool are_one_mismatch(const Signature *known, const Signature *seen) {
    if (!known->is_mismatch || !seen->is_mismatch)
        return false;
    if (streq(known->printed_id, seen->printed_id))
        return true;
    STRV_FOREACH (module, &seen->pair)
        if (streq(known->message, seen->message) && !signature_is_tie(known) &&
            strv_contains(&known->vote.suspects, module))
            return true;
    return false;
}

/* A function is renamed if each commit lacks the other's name. Code has been taken out into a new function,
 * or put back, if one does and the lines are the same. */
static bool is_move(const Signature *known, const Signature *seen, const char *known_name,
                    const char *seen_name, const MoveEvidence *evidence) {
    if (streq_or_null(known_name, seen_name))
        return true;
    if (!known_name || !seen_name || evidence->lines == SOURCE_EDITED)
        return false;
    /* Only its namespace or class has changed. */
    if (streq(function_bare_name(known_name), function_bare_name(seen_name)) &&
        evidence->lines == SOURCE_SAME)
        return true;

    const bool known_is_gone =
        !evidence->has_function(evidence->context, seen, function_bare_name(known_name));
    const bool seen_is_gone =
        !evidence->has_function(evidence->context, known, function_bare_name(seen_name));
    const bool fails_there = streq_or_null(known_name, known->function);
    return (known_is_gone && seen_is_gone) ||
           ((known_is_gone || seen_is_gone) && fails_there && evidence->lines == SOURCE_SAME);
}

/* The message of an assertion is its line. */
static bool are_one_failure(const Signature *known, const Signature *seen, SourceMatch lines) {
    return streq_or_null(known->failure, seen->failure) ||
           (lines == SOURCE_EDITED && startswith(known->failure ?: "", "assertion") &&
            startswith(seen->failure ?: "", "assertion"));
}

bool signatures_show_one_fault(const Signature *known, const Signature *seen, const MoveEvidence *evidence) {
    if (known->is_mismatch || seen->is_mismatch)
        return are_one_mismatch(known, seen);
    /* The line at which time, memory or stack runs out is chance. */
    if (evidence->lines == SOURCE_DISTINCT && known->nature != NATURE_EXHAUSTION)
        return false;
    if (streq(known->id, seen->id))
        return true;
    if (known->weak || seen->weak || !are_one_failure(known, seen, evidence->lines) ||
        known->functions.count != seen->functions.count)
        return false;

    /* The id of a panic holds its line, and no function. */
    if (known->functions.count == 0)
        return (known->function || evidence->lines == SOURCE_SAME) &&
               is_move(known, seen, known->function, seen->function, evidence);
    for (size_t i = 0; i < known->functions.count; i++)
        if (!is_move(known, seen, known->functions.items[i], seen->functions.items[i], evidence))
            return false;
    return true;
}
