#include "signature/severity.h"

/* Parts of the sanitizers' names for a failure. They count whether the access was a read or a write. */
static const char *const high_types[] = { "use-after-", "negative-size-param" };
static const char *const medium_types[] = {
    "uninitialized", "data race", "-mismatch", "-overlap", "-overflow", "-underflow", "unknown-crash", "bad-",
};

static bool has_any(Span type, const char *const *parts, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (span_has(type, parts[i]))
            return true;
    return false;
}

Severity severity_of(const Report *report, Nature nature) {
    const ReportedFailure *failure = &report->failure;

    /* A failure that we do not recognise may be anything. */
    if (failure->rank == RANK_NONE)
        return SEVERITY_MEDIUM;
    switch (nature) {
    case NATURE_EXHAUSTION:
    case NATURE_NULL_SIGNAL:
        return SEVERITY_LOW;
    case NATURE_DAMAGE:
    case NATURE_CORRUPTION:
        return SEVERITY_HIGH;
    case NATURE_SIGNAL:
        return span_is(failure->access, "WRITE") ? SEVERITY_HIGH : SEVERITY_MEDIUM;
    case NATURE_BAD_ACCESS:
    case NATURE_OTHER:
        break;
    }
    if (has_any(failure->type, high_types, ARRAY_SIZE(high_types)))
        return SEVERITY_HIGH;
    return nature == NATURE_BAD_ACCESS || has_any(failure->type, medium_types, ARRAY_SIZE(medium_types))
               ? SEVERITY_MEDIUM
               : SEVERITY_LOW;
}
