/* Strings, and making foreign bytes safe to show. */
#pragma once

#include <stdbool.h>
#include <string.h>

#include "base/strv.h"

static inline bool streq(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

/* The same where either may be NULL, which equals only NULL. */
static inline bool streq_or_null(const char *a, const char *b) {
    return a && b ? streq(a, b) : a == b;
}

/* What follows prefix in text, or NULL if text does not start with it. */
static inline const char *startswith(const char *text, const char *prefix) {
    const size_t size = strlen(prefix);
    return strncmp(text, prefix, size) == 0 ? text + size : NULL;
}

bool endswith(const char *text, const char *suffix);

/* The index of name in a table of count names, or -ENOENT. */
int name_lookup(const char *const *names, size_t count, const char *name);

/* The candidate that word most likely stands for: one that it misspells in up to a third of the letters, or
 * is a part of. NULL if none is that near. */
const char *text_nearest(const char *word, const Strv *candidates);

typedef struct Suggestion {
    char text[320];
} Suggestion;

/* For the end of an error: "; the nearest is 'NAME'", or nothing. */
Suggestion text_suggest(const char *word, const Strv *candidates);

bool utf8_is_valid(const char *data, size_t size);

/* A copy in which each NUL, and each byte that is not UTF-8, has become U+FFFD. */
char *utf8_repair(const char *data, size_t size);

/* A copy for one line of a terminal: control characters, marks that reorder text, and bytes that
 * are not UTF-8 have become \xNN. */
char *text_printable(const char *text);

/* The columns of a terminal that printable text takes. */
int text_width(const char *text);

/* The size of the longest start of text that takes at most width, but that has at least one character. */
size_t text_size_within(const char *text, int width);

/* A copy of at most limit bytes, which must be 20 or more. What is too long loses its middle to " ... ",
 * since a title starts with what happened and ends with where. */
char *text_shorten(const char *text, size_t limit);

/* A copy that a POSIX shell reads as one word. */
char *text_shell_quote(const char *text);

/* The same for each of words, with spaces between them. */
char *text_shell_line(const Strv *words);

/* A copy in which each part, which is not empty, has become replacement. */
char *text_replace(const char *text, const char *part, const char *replacement);
