#include "fault.h"

#include "base/path.h"
#include "base/text.h"
#include "signature/family.h"

/* The program died of bad memory, which no sanitizer has explained. */
static bool is_symptom(const Signature *signature) {
    return signature->nature == NATURE_SIGNAL || signature->nature == NATURE_NULL_SIGNAL ||
           signature->nature == NATURE_DAMAGE;
}

static bool is_memory_error(const Signature *signature) {
    return signature->nature == NATURE_BAD_ACCESS || signature->nature == NATURE_CORRUPTION;
}

bool fault_is_vague(const Signature *signature) {
    return !signature->is_mismatch && (is_symptom(signature) || signature->no_cause);
}

int fault_rank(const Signature *signature) {
    return 4 * !fault_is_vague(signature) + 2 * !signature->weak + signature_has_suspects(signature);
}

static bool both_have_lines(const Signature *a, const Signature *b) {
    return a->line > 0 && b->line > 0;
}

static bool have_one_function(const Signature *a, const Signature *b) {
    return a->function && b->function && streq(a->function, b->function);
}

/* Builds may be made in different folders, so only the files' names are compared. */
static bool have_one_line(const Signature *a, const Signature *b) {
    return both_have_lines(a, b) && a->line == b->line &&
           streq(path_basename(a->file), path_basename(b->file)) &&
           (!a->function || !b->function || have_one_function(a, b));
}

/* Where time, memory or stack runs out is chance. */
static bool both_exhaust(const Signature *a, const Signature *b) {
    return a->nature == NATURE_EXHAUSTION && b->nature == NATURE_EXHAUSTION;
}

static bool explains(const Signature *cause, const Signature *effect) {
    return is_symptom(effect) && (is_memory_error(cause) || is_symptom(cause));
}

/* UBSan stops at a call that is given a null pointer, or an element past its array. Other builds fail only
 * where the callee uses it. */
static bool fails_in_callee(const Signature *call, const Signature *use) {
    AUTO_FREE char *place = xasprintf("%s:%lld", path_basename(call->file), (long long) call->line);

    return strv_contains(&use->callers, place) &&
           ((streq_or_null(call->undefined, FAMILY_SEGV) && use->nature == NATURE_NULL_SIGNAL) ||
            (streq_or_null(call->undefined, FAMILY_ARRAY_BOUNDS) && is_memory_error(use)));
}

bool faults_coincide(const Signature *a, const Signature *b) {
    if (streq(a->printed_id, b->printed_id) || both_exhaust(a, b))
        return true;
    if (a->kind != b->kind || a->is_mismatch || b->is_mismatch)
        return false;
    if (both_have_lines(a, b))
        return have_one_line(a, b) || fails_in_callee(a, b) || fails_in_callee(b, a);
    if (!a->function || !b->function)
        return a->no_cause && b->no_cause;
    return have_one_function(a, b) && (explains(a, b) || explains(b, a));
}

bool fault_may_follow(const Signature *effect, const Signature *cause) {
    if (!explains(cause, effect))
        return false;
    /* A bad read harms nothing else. But if a report names no place, nothing speaks against it either. */
    return cause->nature == NATURE_CORRUPTION || cause->nature == NATURE_DAMAGE ||
           (effect->nature == NATURE_DAMAGE && is_symptom(cause)) || !effect->function || !cause->function;
}

bool faults_are_alike(const Signature *a, const Signature *b) {
    return streq(a->id, b->id) && (!both_have_lines(a, b) || have_one_line(a, b) || both_exhaust(a, b));
}

bool faults_differ_in_reach(const Signature *a, const Signature *b) {
    return have_one_line(a, b) && streq_or_null(a->location, b->location) &&
           ((a->nature == NATURE_SIGNAL && is_memory_error(b)) ||
            (b->nature == NATURE_SIGNAL && is_memory_error(a)));
}
