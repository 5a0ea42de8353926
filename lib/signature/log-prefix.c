/* Prefixes come in too many forms to list, so the form is learnt from the text. We look for words with which
 * a report is known to start a line, and take what stands before them as an example of the prefix. */
#include "signature/log-prefix.h"

#include "lines/prefix.h"
#include "lines/terminal.h"

enum {
    PREFIX_SIZE_MAX = 512,
    NEIGHBOURS_MAX = 16,
};

/* The commonest come first. A final 9 stands for any number. */
static const char *const line_starts[] = {
    "    #0 ",
    "Traceback (most recent call last):",
    "== Java Exception: ",
    "Exception in thread \"",
    "--- FAIL: ",
    "goroutine 9",
    "thread '",
    "Segmentation fault at address ",
    "terminate called ",
    "MISMATCH DETECTED between ",
    "Module: ",
    "SUMMARY: ",
    "    at ",
    "WARNING: DATA RACE",
    "thread 9",
};

/* Consumes the part of a prefix that says which stream the line came from. */
static bool take_stream(Span *text, bool after_number) {
    if (span_take(text, "stdout") || span_take(text, "stderr")) /* Kubernetes */
        return true;
    return after_number && (span_take(text, "O") || span_take(text, "E")); /* GitLab */
}

/* Consumes a prefix that is like example but for its numbers and their padding. */
static bool take_like(Span *line, Span example) {
    Span rest = *line;
    for (bool after_number = false; !span_is_empty(example);) {
        const bool number = is_digit(*example.at);
        if (number) {
            (void) span_take_while(&example, is_digit);
            (void) span_take_blanks(&rest);
            if (span_is_empty(span_take_while(&rest, is_digit)))
                return false;
        } else if (take_stream(&example, after_number)) {
            if (!take_stream(&rest, after_number))
                return false;
        } else if (!span_is_empty(rest) && *rest.at == *example.at) {
            rest.at++;
            example.at++;
        } else if (is_blank(*example.at)) {
            example.at++;
        } else {
            return false;
        }
        after_number = number;
    }
    *line = rest;
    return true;
}

static bool has_neighbour_like(Span before, Span after, Span example) {
    for (int i = 0; i < NEIGHBOURS_MAX; i++) {
        Span above = span_take_last_line(&before), below = span_take_line(&after);
        if (take_like(&above, example) || take_like(&below, example))
            return true;
    }
    return false;
}

/* Consumes text through the first match of words, and returns where that starts, or NULL. */
static const char *take_through_words(Span *text, const char *words) {
    const bool numbered = words[strlen(words) - 1] == '9';
    const size_t size = strlen(words) - numbered;
    for (const char *at; (at = memmem(text->at, span_size(*text), words, size));) {
        text->at = at + size;
        if (!numbered || span_take_count(text) != ABSENT)
            return at;
    }
    return NULL;
}

/* The prefix of one line of the report, or an empty span. */
static Span find_example(Span text) {
    for (size_t i = 0; i < ARRAY_SIZE(line_starts); i++) {
        Span after = text;
        const char *start = take_through_words(&after, line_starts[i]);
        if (!start)
            continue;
        const Span example = span_after_last((Span){ text.at, start }, '\n');
        if (span_is_empty(span_trim(example)))
            break;
        (void) span_take_line(&after);
        if (span_size(example) <= PREFIX_SIZE_MAX &&
            has_neighbour_like((Span){ text.at, example.at }, after, example))
            return example;
    }
    return (Span){ text.at, text.at };
}

/* The service or container that the line's prefix names, if any. */
static Span writer_of(Span text, DateCache *dates) {
    LogLine line = { .text = text };
    return prefixes_take(&line, PREFIXES_ALL, dates).key;
}

Span log_prefix_strip(Span text, OtherServices others, Buffer *scratch) {
    const Span example = find_example(text);
    if (span_is_empty(example) && !span_has(text, "\r"))
        return text;

    DateCache dates = { 0 };
    const Span writer = writer_of(example, &dates);
    while (!span_is_empty(text)) {
        const Span whole = span_take_line(&text);
        Span line = terminal_trim(whole);
        if (others == OTHER_SERVICES_DROP && !span_is_empty(writer)) {
            const Span other = writer_of(line, &dates);
            if (!span_is_empty(other) && !span_equals(other, writer))
                continue;
        }
        (void) take_like(&line, example);
        if (!span_is_empty(line))
            buffer_append(scratch, line.at, span_size(line));
        if (whole.end < text.end)
            buffer_puts(scratch, "\n");
    }
    return span_of(buffer_text(scratch), scratch->size);
}
