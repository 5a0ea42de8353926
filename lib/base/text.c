#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <locale.h>
#include <stdint.h>
#include <stdio.h>
#include <wchar.h>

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

static bool same_letter(char a, char b) {
    return tolower((unsigned char) a) == tolower((unsigned char) b);
}

/* How many letters must be added, removed, replaced or swapped with a neighbour. It is blind to letter case,
 * and looks at the first 128 bytes of each. */
static size_t edit_distance(const char *a, const char *b) {
    enum {
        LONGEST = 128
    };
    /* The distances from the starts of b, for the last three starts of a. */
    size_t rows[3][LONGEST + 1] = { 0 };
    const size_t a_size = strnlen(a, LONGEST), b_size = strnlen(b, LONGEST);

    for (size_t j = 0; j <= b_size; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= a_size; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b_size; j++) {
            row[j] = MIN(above[j - 1] + !same_letter(a[i - 1], b[j - 1]), MIN(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
                row[j] = MIN(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_size % 3][b_size];
}

const char *text_nearest(const char *word, const Strv *candidates) {
    const char *nearest = NULL;
    size_t least = SIZE_MAX;

    STRV_FOREACH (candidate, candidates) {
        const size_t distance = edit_distance(word, candidate), size = MIN(strlen(word), strlen(candidate));
        const bool is_misspelt =
            distance < MAX(strlen(word), strlen(candidate)) && distance <= MAX(size / 3, 1);
        const char *part = strlen(word) >= 3 ? strcasestr(candidate, word) : NULL;
        /* An abbreviation is likelier than any slip. */
        const size_t rank = part == candidate ? distance : SIZE_MAX / 2 + distance;
        if ((is_misspelt || part) && rank < least) {
            least = rank;
            nearest = candidate;
        }
    }
    return nearest;
}

Suggestion text_suggest(const char *word, const Strv *candidates) {
    const char *nearest = text_nearest(word, candidates);
    Suggestion suggestion = { "" };

    if (nearest)
        (void) snprintf(suggestion.text, sizeof suggestion.text, "; the nearest is '%s'", nearest);
    return suggestion;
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

/* Our text is UTF-8 whatever the user's locale, and wcwidth() knows only the characters of the current one.
 */
static int character_width(uint32_t code) {
    static locale_t utf8;

    if (code < 0x80)
        return 1;
    utf8 = utf8 ?: newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    const locale_t before = uselocale(utf8);
    const int width = wcwidth((wchar_t) code);
    (void) uselocale(before);
    return width < 0 ? 1 : width;
}

/* Moves past the character at *text, which is not its end, and returns its width. */
static int take_character(const char **text) {
    uint32_t code = 0;
    const size_t length = utf8_decode(*text, strnlen(*text, 4), &code);
    *text += MAX(length, 1);
    return character_width(code);
}

int text_width(const char *text) {
    int width = 0;
    while (*text)
        width += take_character(&text);
    return width;
}

size_t text_size_within(const char *text, int width) {
    const char *end = text;
    for (const char *next = text; *next; end = next) {
        width -= take_character(&next);
        if (width < 0 && end > text)
            break;
    }
    return (size_t) (end - text);
}

static bool continues_character(char byte) {
    return ((unsigned char) byte & 0xc0) == 0x80;
}

char *text_shorten(const char *text, size_t limit) {
    static const char gap[] = " ... ";
    const size_t size = strlen(text);
    if (size <= limit)
        return xstrdup(text);

    const size_t half = (limit - strlen(gap)) / 2;
    const char *head_end = text + half, *tail = text + size - half;
    while (head_end > text && continues_character(*head_end))
        head_end--;
    while (continues_character(*tail))
        tail++;
    /* Each part gives up at most half of itself to end with a whole word. */
    const char *blank = memrchr(text + half / 2, ' ', half - half / 2 + 1);
    head_end = blank ?: head_end;
    blank = memchr(text + size - half - 1, ' ', half / 2);
    return xasprintf("%.*s%s%s", (int) (head_end - text), text, gap, blank ? blank + 1 : tail);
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
