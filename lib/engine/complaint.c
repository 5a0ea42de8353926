#include "engine/complaint.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>

#include "base/text.h"

typedef enum Meaning {
    MEANING_UNKNOWN,
    MEANING_HARMLESS,
    MEANING_REASON,
    MEANING_HEADING,   /* of a reason that goes on in the next line */
    MEANING_TRACEBACK, /* the reason is yet to come, whatever was said before */
} Meaning;

/* The first that matches counts. */
static const struct {
    const char *pattern;
    Meaning meaning;
} known_lines[] = {
    { "ERROR: ld.so: *: ignored.", MEANING_HARMLESS },
    { "ParseDictionaryFile: error in line *", MEANING_HEADING },
    { "ParseDictionaryFile: *", MEANING_REASON },
    { "*Sanitizer: failed to *", MEANING_REASON },
    { "*: error while loading shared libraries: *", MEANING_REASON },
    { "Traceback (most recent call last):", MEANING_TRACEBACK },
    { "Exception in thread *", MEANING_REASON },
    { "thread '*' *panicked at *:", MEANING_HEADING },
    { "terminate called after throwing *", MEANING_HEADING },
    { "panic: *", MEANING_REASON },
    { "flag provided but not defined: *", MEANING_REASON },
    { "invalid value * for flag *", MEANING_REASON },
    { "testing: *", MEANING_REASON },
    { "*ERROR*", MEANING_REASON },
};

static const char *const error_words[] = {
    "error",     "fail",    "fatal",   "cannot",  "could not", "unable", "exception",
    "not found", "no such", "missing", "invalid", "unknown",   "denied", "panic",
};

static Meaning meaning_of(const char *line) {
    for (size_t i = 0; i < ARRAY_SIZE(known_lines); i++)
        if (fnmatch(known_lines[i].pattern, line, 0) == 0)
            return known_lines[i].meaning;
    return MEANING_UNKNOWN;
}

static bool sounds_like_error(const char *line) {
    for (size_t i = 0; i < ARRAY_SIZE(error_words); i++)
        if (strcasestr(line, error_words[i]))
            return true;
    return false;
}

static void read_unknown_line(Signs *signs, const char *line) {
    const bool is_suspect = sounds_like_error(line);
    const bool follows_suspect = !is_suspect && signs->suspect[0] != '\0';
    AUTO_FREE char *both = follows_suspect ? xasprintf("%s ... %s", signs->suspect, line) : NULL;

    if (is_suspect)
        (void) snprintf(signs->suspect, sizeof signs->suspect, "%s", line);
    signs_complain(signs, both ?: line, false);
}

void complaint_begin(Signs *signs, const char *heading) {
    signs->complaint_goes_on |= !signs->has_error;
    signs_complain(signs, heading, true);
}

void complaint_extend(Signs *signs, const char *text) {
    const size_t size = strlen(signs->complaint);
    (void) snprintf(signs->complaint + size, sizeof signs->complaint - size, "%s %s",
                    endswith(signs->complaint, ":") ? "" : ":", text);
}

void complaint_withdraw(Signs *signs) {
    signs->has_error = signs->complaint_goes_on = false;
    signs->suspect[0] = '\0';
}

void complaint_read_line(Signs *signs, const char *line) {
    /* No more of it could be quoted, and a target may print long lines without end. */
    AUTO_FREE char *text = xstrndup(line + strspn(line, " \t\r"), sizeof signs->complaint);

    if (text[0] == '\0')
        return;
    if (signs->complaint_goes_on) {
        complaint_extend(signs, text);
        signs->complaint_goes_on = false;
        return;
    }
    /* A frame, a line of source or a help text belongs to the line above it. */
    if (isblank((unsigned char) line[0]) && signs->complaint[0] != '\0')
        return;

    switch (meaning_of(text)) {
    case MEANING_UNKNOWN:
        read_unknown_line(signs, text);
        break;
    case MEANING_HARMLESS:
        break;
    case MEANING_REASON:
        signs_complain(signs, text, true);
        break;
    case MEANING_HEADING:
        complaint_begin(signs, text);
        break;
    case MEANING_TRACEBACK:
        complaint_withdraw(signs);
        signs_complain(signs, text, false);
        break;
    }
}
