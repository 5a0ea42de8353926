/* Borrowed bytes, which may hold NULs and need not end with one, and the means to scan them.
 * Each span_take function consumes what it matched, or returns false and leaves the span alone. */
#pragma once

#include <string.h>

#include "base/quantity.h"

typedef struct Span {
    const char *at;
    const char *end;
} Span;

/* The most that Prometheus's doubles, and our way of printing them, hold exactly. */
#define COUNT_MAX INT64_C(999999999999999)

static inline Span span_of(const char *data, size_t size) {
    return (Span){ data, data + size };
}

static inline size_t span_size(Span span) {
    return (size_t) (span.end - span.at);
}

static inline bool span_is_empty(Span span) {
    return span.at == span.end;
}

static inline bool span_starts(Span span, const char *text) {
    return span_size(span) >= strlen(text) && memcmp(span.at, text, strlen(text)) == 0;
}

static inline bool span_ends(Span span, const char *text) {
    return span_size(span) >= strlen(text) && memcmp(span.end - strlen(text), text, strlen(text)) == 0;
}

static inline bool span_is(Span span, const char *text) {
    return span_size(span) == strlen(text) && span_starts(span, text);
}

static inline bool span_take(Span *span, const char *text) {
    if (!span_starts(*span, text))
        return false;
    span->at += strlen(text);
    return true;
}

/* Consumes everything up to and including the first text. */
static inline bool span_take_through(Span *span, const char *text) {
    const char *found = strlen(text) == 1 ? memchr(span->at, text[0], span_size(*span))
                                          : memmem(span->at, span_size(*span), text, strlen(text));
    if (found)
        span->at = found + strlen(text);
    return found;
}

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static inline bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

static inline bool is_not_blank(char c) {
    return !is_blank(c);
}

/* Consumes the bytes that pass the test, and returns them. */
static inline Span span_take_while(Span *span, bool (*test)(char)) {
    Span taken = { span->at, span->at };
    while (taken.end < span->end && test(*taken.end))
        taken.end++;
    span->at = taken.end;
    return taken;
}

static inline bool span_take_blanks(Span *span) {
    return !span_is_empty(span_take_while(span, is_blank));
}

/* Consumes a decimal number. ABSENT if there is none, or it is past COUNT_MAX. */
static inline int64_t span_take_count(Span *span) {
    const char *at = span->at;
    uint64_t count = 0;
    for (; at < span->end && is_digit(*at); at++)
        count = count * 10 + (uint64_t) (*at - '0');
    if (at == span->at || at - span->at > 15)
        return ABSENT;
    span->at = at;
    return (int64_t) count;
}

/* The number that follows the first key, after any blanks, or ABSENT. */
static inline int64_t span_count_after(Span span, const char *key) {
    if (!span_take_through(&span, key))
        return ABSENT;
    (void) span_take_blanks(&span);
    return span_take_count(&span);
}

/* count * unit, or ABSENT if count is, or the product is past any real size or time. */
static inline int64_t count_scale(int64_t count, int64_t unit) {
    return count >= 0 && count <= INT64_MAX / 4 / unit ? count * unit : ABSENT;
}
