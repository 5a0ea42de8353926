#include "signature/nature.h"

#include "base/text.h"
#include "signature/family.h"
#include "signature/stack.h"

/* Whether glibc has found the heap or the stack damaged. */
static bool has_complaint(Span text) {
    static const Span starts[] = {
        WORD("free(): "),
        WORD("malloc(): "),
        WORD("realloc(): "),
        WORD("munmap_chunk(): "),
        WORD("corrupted size vs"),
        WORD("corrupted double-linked list"),
        WORD("malloc_consolidate(): "),
        WORD("double free or corruption"),
        WORD("Fatal glibc error: malloc"),
        WORD("*** stack smashing detected"),
    };
    while (!span_is_empty(text))
        if (SPAN_MATCHES(span_take_line(&text), MATCH_START, starts))
            return true;
    return false;
}

static bool has_called_abort(const Report *report) {
    const Stack stack = stack_of(report, 1);
    for (const Frame *frame = stack.at; frame < stack.end && !frame_is_own(frame); frame++)
        if (span_ends(frame->function, "abort"))
            return true;
    return false;
}

static bool is_signal(const Report *report) {
    const Span type = report->failure.type;
    /* libFuzzer has one name for all signals. */
    if (span_is(type, "deadly signal"))
        return !has_called_abort(report);
    return span_is(type, "SEGV") || span_is(type, "BUS") || span_is(type, "signal 11");
}

Nature nature_of(const Report *report) {
    static const Span after_free[] = { WORD("heap-use-after-free"), WORD("double-free"), WORD("bad-free") };
    const ReportedFailure *failure = &report->failure;

    if (failure->kind == KIND_TIMEOUT || failure->kind == KIND_OOM || failure->rule == RULE_CYCLE)
        return NATURE_EXHAUSTION;
    if (failure->kind != KIND_CRASH || failure->rank == RANK_NONE)
        return NATURE_OTHER;
    if (has_complaint(report->text))
        return NATURE_DAMAGE;
    if (is_signal(report))
        return span_has(report->text, "points to the zero page") ? NATURE_NULL_SIGNAL : NATURE_SIGNAL;
    if (span_is(failure->access, "WRITE") || SPAN_MATCHES(failure->type, MATCH_WHOLE, after_free))
        return NATURE_CORRUPTION;
    if (span_is(failure->access, "READ") || streq(family_of(failure) ?: "", FAMILY_ARRAY_BOUNDS))
        return NATURE_BAD_ACCESS;
    return NATURE_OTHER;
}
