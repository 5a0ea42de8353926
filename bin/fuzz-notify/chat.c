#include "chat.h"

#include <ctype.h>
#include <limits.h>
#include <strings.h>

#include "base/buffer.h"
#include "base/quantity.h"
#include "base/text.h"

#define INVISIBLE "\u200b"

/* In bytes, which are never fewer than the characters that a service counts. */
enum {
    TEXT_SIZE_MAX = 4000,    /* what Slack advises */
    CONTENT_SIZE_MAX = 2000, /* Discord refuses more */
};

/* Whether a mention or a link would go on after the character at. */
static bool starts_reference(const char *start, const char *at) {
    return *at == '@' || startswith(at, ":/") || startswith(at, "](") ||
           (*at == '.' && at - start >= 3 && strncasecmp(at - 3, "www", 3) == 0);
}

/* An underscore within a name, as in parse_header, is no markup. */
static bool has_markup(const char *word) {
    for (const char *at = word; *at; at++) {
        const bool is_within = at > word && isalnum((unsigned char) at[-1]) && isalnum((unsigned char) at[1]);
        if (strchr("*~\\", *at) || (*at == '_' && !is_within))
            return true;
    }
    return false;
}

/* Slack has no escape for markup, and would show Markdown's backslash. But all of them leave code alone. */
static char *escape_for_slack(const char *text) {
    static const char *const substitutes[UCHAR_MAX + 1] = {
        ['&'] = "&amp;",
        ['<'] = "&lt;",
        ['>'] = "&gt;",
        ['`'] = "'",
    };
    AUTO_FREE char *words = xstrdup(text);
    Buffer safe = { 0 };

    for (char *rest = words; rest;) {
        const char *word = strsep(&rest, " "), *fence = has_markup(word) ? "`" : "";

        buffer_puts(&safe, fence);
        for (const char *at = word; *at; at++) {
            buffer_puts(&safe, substitutes[(unsigned char) *at] ?: (char[]){ *at, '\0' });
            buffer_puts(&safe, starts_reference(word, at) ? INVISIBLE : "");
        }
        buffer_printf(&safe, "%s%s", fence, rest ? " " : "");
    }
    return buffer_take(&safe);
}

static char *escape_for_discord(const char *text) {
    Buffer safe = { 0 };

    for (const char *at = text; *at; at++)
        buffer_printf(&safe, "%s%c%s", strchr("\\*_~`|[]<", *at) ? "\\" : "", *at,
                      starts_reference(text, at) ? INVISIBLE : "");
    return buffer_take(&safe);
}

/* The text is cut before it is escaped, so that no escape is cut in two. */
static char *escape_within(const char *text, size_t limit, char *(*escape)(const char *text)) {
    for (size_t size = MIN(strlen(text), limit);; size -= size / 20 + 1) {
        while (((unsigned char) text[size] & 0xc0) == 0x80)
            size--;
        AUTO_FREE char *start = xasprintf("%.*s%s", (int) size, text, text[size] ? "..." : "");
        char *safe = escape(start);
        if (strlen(safe) <= limit)
            return safe;
        free(safe);
    }
}

char *chat_text(const char *text) {
    return escape_within(text, TEXT_SIZE_MAX, escape_for_slack);
}

char *chat_discord_content(const char *text) {
    return escape_within(text, CONTENT_SIZE_MAX, escape_for_discord);
}
