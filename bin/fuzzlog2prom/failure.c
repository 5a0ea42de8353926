#include "failure.h"

#include <limits.h>

#include "base/text.h"

/* These and FAILURE_RECENT_SIZE keep an event within EVENT_SIZE_MAX, even if JSON makes six bytes of each. */
enum {
    HEAD_SIZE = 48 * 1024, /* the deepest stack that a sanitizer prints takes 31 KiB */
    LINE_SIZE = 2048,
    SUMMARY_SIZE = 512,
};

/* Drops whole lines from the start of recent, until at most size bytes are left. */
static void keep_recent(LogFailure *failure, size_t size) {
    Buffer *recent = &failure->recent;
    if (recent->size <= size)
        return;
    const char *newline = rawmemchr(recent->data + (recent->size - size - 1), '\n');
    buffer_erase(recent, 0, (size_t) (newline + 1 - recent->data));
    failure->cut = true;
}

void failure_add_line(LogFailure *failure, Span line) {
    const bool to_head = failure->state != FAILURE_NONE && failure->head.size < HEAD_SIZE;
    Buffer *text = to_head ? &failure->head : &failure->recent;
    buffer_append(text, line.at, MIN(span_size(line), LINE_SIZE));
    buffer_puts(text, span_size(line) > LINE_SIZE ? "[...]\n" : "\n");
    if (failure->recent.size > 2 * (size_t) FAILURE_RECENT_SIZE)
        keep_recent(failure, FAILURE_RECENT_SIZE);
}

void failure_open(LogFailure *failure, Kind kind, int64_t count, size_t context_size) {
    keep_recent(failure, context_size);
    failure->head = failure->recent;
    failure->recent = (Buffer){ 0 };
    failure->cut = false;
    failure->state = FAILURE_OPEN;
    failure->kind = kind;
    failure->count = count;
}

void failure_set_summary(LogFailure *failure, Span summary) {
    (void) span_take_blanks(&summary);
    while (span_ends(summary, " "))
        summary.end--;
    str_replace(&failure->summary, utf8_repair(summary.at, MIN(span_size(summary), SUMMARY_SIZE)));
}

void failure_set_artifact(LogFailure *failure, Span path) {
    str_replace(&failure->artifact, xstrndup(path.at, MIN(span_size(path), PATH_MAX)));
}

json_t *failure_event(LogFailure *failure, int64_t time, const EventOrigin *origin) {
    json_t *event = event_new("failure", time, origin);
    json_put_text(event, "kind", kind_name(failure->kind));
    json_put_count(event, "count", failure->count > 1 ? failure->count : ABSENT);
    json_put_text(event, "summary", failure->summary ? failure->summary : kind_name(failure->kind));
    json_put_text(event, "artifact", failure->artifact);

    keep_recent(failure, FAILURE_RECENT_SIZE);
    AUTO_FREE char *head = utf8_repair(buffer_text(&failure->head), failure->head.size);
    AUTO_FREE char *tail = utf8_repair(buffer_text(&failure->recent), failure->recent.size);
    AUTO_FREE char *report = xasprintf("%s%s%s", head, failure->cut ? "[...]\n" : "", tail);
    json_put_text(event, "report", report);
    return event;
}

void failure_clear(LogFailure *failure) {
    free(failure->summary);
    free(failure->artifact);
    buffer_done(&failure->head);
    buffer_done(&failure->recent);
    *failure = (LogFailure){ 0 };
}
