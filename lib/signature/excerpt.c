#include "signature/excerpt.h"

#include "base/text.h"
#include "lines/terminal.h"
#include "signature/log-prefix.h"
#include "signature/report.h"

#define GAP "[...]"

enum {
    PENDING_SIZE_MAX = 1024 * 1024,
    LINE_END_SIZE = 1024, /* of a long line, this much of each end stays */
    BEFORE_SIZE = 16 * 1024,
    TAIL_SIZE = 16 * 1024,
    WINDOW_SIZE = EXCERPT_SIZE_MAX - TAIL_SIZE - 64,
};

static void append_span(Buffer *buffer, Span span) {
    if (!span_is_empty(span))
        buffer_append(buffer, span.at, span_size(span));
}

static void replace(Buffer *output, Buffer *with) {
    buffer_done(output);
    *output = *with;
}

static void repair(Buffer *output) {
    AUTO_FREE char *text = utf8_repair(buffer_text(output), output->size);
    buffer_clear(output);
    buffer_puts(output, text);
}

static void clip_lines(Buffer *output) {
    CLEANUP(buffer_done) Buffer plain = { 0 };
    Buffer clipped = { 0 };
    Span text = span_of(buffer_text(output), output->size);
    if (terminal_has_escapes(text))
        text = terminal_strip_escapes(text, &plain);
    while (!span_is_empty(text)) {
        Span line = span_take_line(&text);
        if (span_size(line) > 2 * (size_t) LINE_END_SIZE + strlen(GAP)) {
            append_span(&clipped, span_head(line, LINE_END_SIZE));
            buffer_puts(&clipped, GAP);
            line.at = line.end - LINE_END_SIZE;
        }
        append_span(&clipped, (Span){ line.at, text.at });
    }
    replace(output, &clipped);
}

/* The start of the line in which at lies. */
static const char *line_start(Span text, const char *at) {
    return span_after_last((Span){ text.at, at }, '\n').at;
}

/* The start of the first line within size bytes before at. */
static const char *lines_before(Span text, const char *at, size_t size) {
    if ((size_t) (at - text.at) <= size)
        return text.at;
    Span rest = { at - size, at };
    return span_take_through(&rest, "\n") ? rest.at : at;
}

/* The start of the line that announces the failure, or NULL. */
static const char *find_failure(Span text) {
    CLEANUP(buffer_done) Buffer scratch = { 0 };
    Span bare = log_prefix_strip(text, OTHER_SERVICES_KEEP, &scratch);
    Report report;
    report_read(bare, &report);
    if (!report.start)
        return NULL;
    for (bare.end = report.start; span_take_through(&bare, "\n");)
        (void) span_take_line(&text);
    return text.at;
}

static void keep_window(Buffer *output) {
    const Span text = span_of(buffer_text(output), output->size);
    if (output->size <= EXCERPT_SIZE_MAX)
        return;
    const char *failure = find_failure(text);

    const char *tail = lines_before(text, text.end, TAIL_SIZE);
    const char *start = lines_before(text, tail, WINDOW_SIZE), *end = tail;
    if (failure && lines_before(text, failure, BEFORE_SIZE) < start) {
        start = lines_before(text, failure, BEFORE_SIZE);
        end = line_start(text, MIN(start + WINDOW_SIZE, tail));
    }

    Buffer kept = { 0 };
    buffer_puts(&kept, start > text.at ? GAP "\n" : "");
    append_span(&kept, (Span){ start, end });
    buffer_puts(&kept, end < tail ? " " GAP "\n" : ""); /* indented, so that it ends no traceback */
    append_span(&kept, (Span){ tail, text.end });
    replace(output, &kept);
}

void excerpt_append(Buffer *output, const char *data, size_t size) {
    buffer_append(output, data, size);
    if (output->size <= PENDING_SIZE_MAX)
        return;
    clip_lines(output);
    keep_window(output);
}

void excerpt_finish(Buffer *output) {
    repair(output);
    if (output->size <= EXCERPT_SIZE_MAX)
        return;
    clip_lines(output);
    repair(output); /* a clip may have halved a character */
    keep_window(output);
}
