/* What a terminal adds to a line. */
#pragma once

#include "base/buffer.h"
#include "base/span.h"

static inline bool terminal_has_escapes(Span text) {
    return memchr(text.at, '\033', span_size(text));
}

/* Copies text to scratch without its escape sequences, and returns the copy. */
Span terminal_strip_escapes(Span text, Buffer *scratch);

/* text without carriage returns at either end, or a byte order mark. */
static inline Span terminal_trim(Span text) {
    while (span_ends(text, "\r"))
        text.end--;
    while (span_take(&text, "\r") || span_take(&text, "\xef\xbb\xbf"))
        continue;
    return text;
}
