#include "signature/mismatch.h"

#include <ctype.h>
#include <regex.h>

#include "differential/dialect.h"

/* In a message, the input follows these words. */
#define BEFORE_INPUT " failed for"

enum {
    LINE_SIZE_MAX = 4096,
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

static bool is_in_words(char c) {
    return is_word(c) || c == ' ' || c == '-';
}

/* For a line such as "Descriptor parse failed for INPUT", its words up to "failed". Else nothing. */
static Span words_before_input(Span line) {
    Span words = span_take_while(&line, is_in_words), rest = words;
    if (span_is_empty(words) || !span_take_through(&rest, BEFORE_INPUT) ||
        !(span_is_empty(rest) || span_starts(rest, " ")))
        return (Span){ words.at, words.at };
    return (Span){ words.at, rest.at - strlen(" for") };
}

static bool ends_report(Span line) {
    return span_take(&line, "SUMMARY: ") &&
           (span_starts(line, "libFuzzer: ") || span_has(line, "Sanitizer: "));
}

/* Finds the mismatch's message in before, the text above the results.
 *
 * It is normally the last line. But a message may quote an input that has newlines, and those lines can look
 * like anything, even like another message. So we take the earliest line since the previous report that
 * starts like one of bitcoinfuzz's messages. For other drivers, we take the nearest line of the form "...
 * failed for INPUT". */
static Span find_message(Span before) {
    static const Span known[] = { WORD("Descriptor parse failed"), WORD("Miniscript parse failed"),
                                  WORD("Invoice deserialization failed"),
                                  WORD("Offer deserialization failed") };
    Span rest = before, first_known = { 0 }, nearest = { 0 };
    const Span last = span_trim(span_take_last_line(&rest));
    bool is_of_this_input = true;

    for (rest = before; !span_is_empty(rest);) {
        const Span line = span_take_last_line(&rest), words = words_before_input(line);
        if (ends_report(line))
            break;
        if (SPAN_MATCHES(words, MATCH_WHOLE, known))
            first_known = words;
        is_of_this_input &= !span_starts(line, "Running: ");
        if (span_is_empty(nearest) && is_of_this_input)
            nearest = words;
    }
    if (!span_is_empty(first_known))
        return first_known;
    if (!span_is_empty(nearest) &&
        (nearest.at == last.at || !(span_ends(last, " failed") || span_ends(last, " failed:"))))
        return nearest;
    if (span_starts(last, "Result:") || span_starts(last, "#") || span_starts(last, "Running: "))
        return (Span){ 0 };
    return span_ends(last, ":") ? (Span){ last.at, last.end - 1 } : span_before(last, ": ");
}

static bool find_listed(Span text, Mismatch *mismatch) {
    Span second = from_last(text, "Module: ", false);
    Span first = from_last((Span){ text.at, second.at }, "Module: ", false);
    const Span before = { text.at, first.at };
    if (!take_answer(&first, &mismatch->answers[0]) || !take_answer(&second, &mismatch->answers[1]))
        return false;
    mismatch->printed = (Span){ before.end, second.at };
    mismatch->message = find_message(before);

    /* A target may also log results that agree, and that is no mismatch. But equal first lines do not prove
     * agreement if the results were clipped, or go on for more lines. */
    const Span result = mismatch->answers[0].result;
    return !span_equals(result, mismatch->answers[1].result) || span_size(result) >= RESULT_SIZE_LONG ||
           !span_is_empty(first);
}

/* "MISMATCH DETECTED between A and B!", and then lines of "  NAME: VALUE" or "  NAME (excerpt): VALUE" */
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
        const Span module = span_before(span_before(line, ":"), " (excerpt)");
        for (size_t i = 0; i < 2; i++)
            if (span_equals(module, mismatch->answers[i].module) && span_take_through(&line, ":"))
                mismatch->answers[i].result = span_trim(line);
    }
    mismatch->printed.end = rest.at;
    return true;
}

static void sort_answers(Mismatch *mismatch) {
    const Answer a = mismatch->answers[0], b = mismatch->answers[1];
    const size_t shared = MIN(span_size(a.module), span_size(b.module));
    const int order = shared > 0 ? memcmp(a.module.at, b.module.at, shared) : 0;
    const bool swap = order > 0 || (order == 0 && span_size(a.module) > span_size(b.module));

    for (size_t i = 0; i < 2; i++) {
        mismatch->answers[i] = (i == 0) == swap ? b : a;
        mismatch->answers[i].module = span_head(mismatch->answers[i].module, MODULE_NAME_SIZE_MAX);
    }
}

bool mismatch_find(Span text, Mismatch *ret_mismatch) {
    Mismatch listed = { 0 }, announced = { 0 };
    const bool has_listed = find_listed(text, &listed), has_announced = find_announced(text, &announced);
    if (!has_listed && !has_announced)
        return false;
    *ret_mismatch =
        has_listed && (!has_announced || listed.printed.end > announced.printed.end) ? listed : announced;
    ret_mismatch->has_results = true;
    sort_answers(ret_mismatch);
    return true;
}

static Span group_in(Span line, regmatch_t group) {
    return group.rm_so < 0 ? (Span){ 0 } : (Span){ line.at + group.rm_so, line.at + group.rm_eo };
}

/* A pattern with one group captures the message, one with two the modules, and one with three the message and
 * then the modules. */
bool mismatch_match(Span text, const char *pattern, Mismatch *ret_mismatch) {
    regmatch_t groups[4];
    regex_t regex;
    bool found = false;
    Span line = { 0 };

    if (regcomp(&regex, pattern, REG_EXTENDED) != 0)
        return false;
    while (!found && !span_is_empty(text)) {
        line = span_head(span_take_last_line(&text), LINE_SIZE_MAX);
        AUTO_FREE char *copy = xstrndup(line.at, span_size(line) - span_ends(line, "\r"));
        found = regexec(&regex, copy, ARRAY_SIZE(groups), groups, 0) == 0;
    }
    const size_t count = regex.re_nsub;
    regfree(&regex);
    if (!found || count >= ARRAY_SIZE(groups))
        return false;

    *ret_mismatch = (Mismatch){ .printed = line };
    if (count % 2 == 1)
        ret_mismatch->message = group_in(line, groups[1]);
    for (size_t i = 0; i < 2 && count >= 2; i++)
        ret_mismatch->answers[i].module = group_in(line, groups[count - 1 + i]);
    sort_answers(ret_mismatch);
    return true;
}

const char *result_class(Span result) {
    static const Span refusals[] = { WORD("invalid"), WORD("error"), WORD("fail"), WORD("reject"),
                                     WORD("unsupported") };
    static const Span zeros[] = { WORD("0"), WORD("false"), WORD("null"), WORD("nil"), WORD("none") };
    char lower[64];
    const Span text = span_of(lower, MIN(span_size(result), sizeof lower));
    for (size_t i = 0; i < span_size(text); i++)
        lower[i] = (char) tolower((unsigned char) result.at[i]);

    if (span_is_empty(text))
        return "empty";
    if (SPAN_MATCHES(text, MATCH_PART, refusals))
        return "rejected";
    return SPAN_MATCHES(text, MATCH_WHOLE, zeros) ? "zero" : "value";
}

char *mismatch_shape(const Mismatch *mismatch) {
    const Answer *a = &mismatch->answers[0], *b = &mismatch->answers[1];
    return xasprintf("%.*s=%s %.*s=%s", SPAN_ARGS(a->module), result_class(a->result), SPAN_ARGS(b->module),
                     result_class(b->result));
}
