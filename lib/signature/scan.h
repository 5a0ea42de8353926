/* What reading a report needs beyond base/span.h. */
#pragma once

#include "base/alloc.h"
#include "base/span.h"

/* A literal as a Span, in a table and in an expression. */
#define WORD(literal)                                                                                        \
    { (literal), &(literal)[sizeof(literal) - 1] }
#define SPAN(literal) ((Span) WORD(literal))

/* The arguments for "%.*s". */
#define SPAN_ARGS(span) (int) span_size(span), (span).at ? (span).at : ""

static inline bool is_word(char c) {
    return is_letter(c) || is_digit(c) || c == '_';
}

static inline bool span_equals(Span a, Span b) {
    if (!a.at || !b.at)
        return span_is_empty(a) && span_is_empty(b);
    return span_size(a) == span_size(b) && memcmp(a.at, b.at, span_size(a)) == 0;
}

static inline bool span_has(Span span, const char *text) {
    return !span_is_empty(span) && span_take_through(&span, text);
}

/* What stands before the first text, or all of span. */
static inline Span span_before(Span span, const char *text) {
    Span rest = span;
    if (!span_is_empty(span) && span_take_through(&rest, text))
        span.end = rest.at - strlen(text);
    return span;
}

/* What follows the last c, or all of span. */
static inline Span span_after_last(Span span, char c) {
    const char *found = span_is_empty(span) ? NULL : memrchr(span.at, c, span_size(span));
    return found ? (Span){ found + 1, span.end } : span;
}

static inline Span span_head(Span span, size_t size) {
    return span_size(span) > size ? span_of(span.at, size) : span;
}

static inline Span span_trim(Span span) {
    (void) span_take_blanks(&span);
    while (span.at < span.end && (is_blank(span.end[-1]) || span.end[-1] == '\r'))
        span.end--;
    return span;
}

/* Consumes a line of a text that is not empty, and returns it without its newline. */
static inline Span span_take_line(Span *text) {
    const Span line = span_before(*text, "\n");
    text->at = line.end < text->end ? line.end + 1 : text->end;
    return line;
}

/* The same from the end. */
static inline Span span_take_last_line(Span *text) {
    if (span_ends(*text, "\n"))
        text->end--;
    const Span line = span_after_last(*text, '\n');
    text->end = line.at;
    return line;
}

/* Removes a final ":NUMBER" and returns the number, or ABSENT. */
static inline int64_t span_take_last_number(Span *span) {
    Span digits = span_after_last(*span, ':');
    const char *start = digits.at;
    const int64_t number = start == span->at ? ABSENT : span_take_count(&digits);
    if (number == ABSENT || !span_is_empty(digits))
        return ABSENT;
    span->end = start - 1;
    return number;
}

typedef enum Match {
    MATCH_WHOLE,
    MATCH_START,
    MATCH_PART,
} Match;

static inline bool span_matches(Span span, Match match, const Span *words, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const size_t size = span_size(words[i]);
        if (span_is_empty(span) || size > span_size(span) || (match == MATCH_WHOLE && size < span_size(span)))
            continue;
        if (match == MATCH_PART ? memmem(span.at, span_size(span), words[i].at, size) != NULL
                                : *span.at == *words[i].at && memcmp(span.at, words[i].at, size) == 0)
            return true;
    }
    return false;
}

#define SPAN_MATCHES(span, match, words) span_matches(span, match, words, ARRAY_SIZE(words))
