#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdint.h>

#include "base/buffer.h"

bool endswith(const char *text, const char *suffix) {
    const size_t size = strlen(text), suffix_size = strlen(suffix);
    return size >= suffix_size && streq(text + size - suffix_size, suffix);
}

int name_lookup(const char *const *names, size_t count, const char *name) {
    for (size_t i = 0; name && i < count; i++)
        if (names[i] && streq(names[i], name))
            return (int) i;
    return -ENOENT;
}

/* Levenshtein's distance, blind to letter case, between the first 128 bytes of each. */
static size_t edit_distance(const char *a, const char *b) {
    enum {
        LONGEST = 128
    };
    size_t row[LONGEST + 1] = { 0 };
    const size_t a_size = strnlen(a, LONGEST), b_size = strnlen(b, LONGEST);

    for (size_t j = 0; j <= b_size; j++)
        row[j] = j;
    for (size_t i = 0; i < a_size; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < b_size; j++) {
            const bool differ = tolower((unsigned char) a[i]) != tolower((unsigned char) b[j]);
            const size_t best = MIN(diagonal + differ, MIN(row[j], row[j + 1]) + 1);
            diagonal = row[j + 1];
            row[j + 1] = best;
        }
    }
    return row[b_size];
}

const char *text_nearest(const char *word, const Strv *candidates) {
    const char *nearest = NULL;
    size_t least = SIZE_MAX;
    STRV_FOREACH (candidate, candidates) {
        const size_t distance = edit_distance(word, candidate);
        if (distance < least) {
            least = distance;
            nearest = candidate;
        }
    }
    return nearest;
}

/* The length of the sequence that a byte above ASCII starts, or 0 if it can start none. */
static size_t utf8_sequence_length(unsigned char first) {
    if (first < 0xc0 || first >= 0xf8)
        return 0;
    if (first < 0xe0)
        return 2;
    return first < 0xf0 ? 3 : 4;
}

/* Reads one character and returns its length, or 0 if the bytes are not UTF-8. */
static size_t utf8_decode(const char *data, size_t size, uint32_t *ret_code) {
    static const uint32_t lowest[] = { 0, 0, 0x80, 0x800, 0x10000 };
    const unsigned char *s = (const unsigned char *) data;

    if (s[0] < 0x80) {
        *ret_code = s[0];
        return 1;
    }
    const size_t length = utf8_sequence_length(s[0]);
    if (length == 0 || length > size)
        return 0;
    uint32_t code = s[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((s[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (s[i] & 0x3f);
    }
    if (code < lowest[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
        return 0;
    *ret_code = code;
    return length;
}

bool utf8_is_valid(const char *data, size_t size) {
    for (size_t at = 0; at < size;) {
        uint32_t code;
        const size_t length = utf8_decode(data + at, size - at, &code);
        if (length == 0)
            return false;
        at += length;
    }
    return true;
}

char *utf8_repair(const char *data, size_t size) {
    Buffer out = { 0 };
    for (size_t at = 0; at < size;) {
        uint32_t code;
        const size_t length = utf8_decode(data + at, size - at, &code);
        if (length > 0 && code != 0)
            buffer_append(&out, data + at, length);
        else
            buffer_puts(&out, "\xef\xbf\xbd");
        at += MAX(length, 1);
    }
    return buffer_take(&out);
}

static bool is_printable(uint32_t code) {
    const bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
    const bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return !control && !reorders;
}

char *text_printable(const char *text) {
    const size_t size = strlen(text);
    Buffer out = { 0 };
    for (size_t at = 0; at < size;) {
        uint32_t code;
        const size_t length = utf8_decode(text + at, size - at, &code);
        if (length > 0 && is_printable(code)) {
            buffer_append(&out, text + at, length);
            at += length;
        } else
            buffer_printf(&out, "\\x%02x", (unsigned char) text[at++]);
    }
    return buffer_take(&out);
}

char *text_shell_quote(const char *text) {
    static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_@%+=:,./-";
    if (text[0] != '\0' && text[strspn(text, plain)] == '\0')
        return xstrdup(text);

    Buffer out = { 0 };
    buffer_puts(&out, "'");
    for (; *text; text++)
        if (*text == '\'')
            buffer_puts(&out, "'\\''");
        else
            buffer_append(&out, text, 1);
    buffer_puts(&out, "'");
    return buffer_take(&out);
}

char *text_shell_line(const Strv *words) {
    CLEANUP(strv_done) Strv quoted = { 0 };
    STRV_FOREACH (word, words)
        strv_take(&quoted, text_shell_quote(word));
    return strv_join(&quoted, " ");
}

char *text_replace(const char *text, const char *part, const char *replacement) {
    Buffer out = { 0 };
    for (const char *at; (at = strstr(text, part)); text = at + strlen(part)) {
        buffer_append(&out, text, (size_t) (at - text));
        buffer_puts(&out, replacement);
    }
    buffer_puts(&out, text);
    return buffer_take(&out);
}
