#include "signature/mismatch.h"

#include <ctype.h>

enum {
    MODULE_SIZE_MAX = 64,
    /* Two results of this size may differ in a part that has been clipped. */
    RESULT_SIZE_LONG = 1024,
};

/* The last line in text that starts with start, and all that follows it. Empty if there is none. */
static Span from_last(Span text, const char *start, bool anywhere) {
    Span found = { text.at, text.at };
    for (Span rest = text; span_take_through(&rest, start);) {
        const char *at = rest.at - strlen(start);
        if (anywhere || at == text.at || at[-1] == '\n')
            found = (Span){ at, text.end };
    }
    return found;
}

/* "Module: NAME", "Result: VALUE" */
static bool take_answer(Span *text, Answer *ret_answer) {
    if (!span_take(text, "Module: "))
        return false;
    ret_answer->module = span_trim(span_take_line(text));
    if (!span_take(text, "Result:"))
        return false;
    ret_answer->result = span_trim(span_take_line(text));
    return true;
}

static bool find_listed(Span text, Mismatch *mismatch) {
    Span second = from_last(text, "Module: ", false);
    Span first = from_last((Span){ text.at, second.at }, "Module: ", false);
    Span before = { text.at, first.at };
    if (!take_answer(&first, &mismatch->answers[0]) || !take_answer(&second, &mismatch->answers[1]))
        return false;
    mismatch->printed = (Span){ before.end, second.at };

    const Span message = span_trim(span_take_last_line(&before));
    if (!span_starts(message, "Result:") && !span_starts(message, "#") && !span_starts(message, "Running: "))
        mismatch->message = span_before(message, ": ");

    /* A target may also log the results on which all agree. A result may have further lines. */
    const Span result = mismatch->answers[0].result;
    return !span_equals(result, mismatch->answers[1].result) || span_size(result) >= RESULT_SIZE_LONG ||
           !span_is_empty(first);
}

/* "MISMATCH DETECTED between A and B!", and then "  NAME: VALUE" lines */
static bool find_announced(Span text, Mismatch *mismatch) {
    Span rest = from_last(text, "MISMATCH DETECTED between ", true);
    mismatch->printed.at = rest.at;
    if (!span_take(&rest, "MISMATCH DETECTED between "))
        return false;
    Span pair = span_before(span_trim(span_take_line(&rest)), "!");
    mismatch->answers[0].module = span_before(pair, " and ");
    if (!span_take_through(&pair, " and "))
        return false;
    mismatch->answers[1].module = pair;

    while (span_starts(rest, "  ")) {
        Span line = span_trim(span_take_line(&rest));
        const Span module = span_before(line, ":");
        for (size_t i = 0; i < 2; i++)
            if (span_equals(module, mismatch->answers[i].module) && span_take_through(&line, ":"))
                mismatch->answers[i].result = span_trim(line);
    }
    mismatch->printed.end = rest.at;
    return true;
}

bool mismatch_find(Span text, Mismatch *ret_mismatch) {
    Mismatch listed = { 0 }, announced = { 0 };
    const bool has_listed = find_listed(text, &listed), has_announced = find_announced(text, &announced);
    if (!has_listed && !has_announced)
        return false;
    *ret_mismatch =
        has_listed && (!has_announced || listed.printed.end > announced.printed.end) ? listed : announced;

    const Answer a = ret_mismatch->answers[0], b = ret_mismatch->answers[1];
    const int order = memcmp(a.module.at, b.module.at, MIN(span_size(a.module), span_size(b.module)));
    const bool swap = order > 0 || (order == 0 && span_size(a.module) > span_size(b.module));
    for (size_t i = 0; i < 2; i++) {
        ret_mismatch->answers[i] = (i == 0) == swap ? b : a;
        ret_mismatch->answers[i].module = span_head(ret_mismatch->answers[i].module, MODULE_SIZE_MAX);
    }
    return true;
}

static const char *result_class(Span result) {
    static const Span refusals[] = { WORD("invalid"), WORD("error"), WORD("fail"), WORD("reject"),
                                     WORD("unsupported") };
    static const Span noes[] = { WORD("0"), WORD("false"), WORD("null"), WORD("nil"), WORD("none") };
    char lower[64];
    const Span text = span_of(lower, MIN(span_size(result), sizeof lower));
    for (size_t i = 0; i < span_size(text); i++)
        lower[i] = (char) tolower((unsigned char) result.at[i]);

    if (span_is_empty(text))
        return "empty";
    if (SPAN_MATCHES(text, MATCH_PART, refusals))
        return "rejected";
    return SPAN_MATCHES(text, MATCH_WHOLE, noes) ? "zero" : "value";
}

char *mismatch_shape(const Mismatch *mismatch) {
    const Answer *a = &mismatch->answers[0], *b = &mismatch->answers[1];
    return xasprintf("%.*s=%s %.*s=%s", SPAN_ARGS(a->module), result_class(a->result), SPAN_ARGS(b->module),
                     result_class(b->result));
}
