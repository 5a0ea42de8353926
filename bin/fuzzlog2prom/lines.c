#include "lines.h"

static void cut_middle(Lines *lines) {
    buffer_erase(&lines->held, LINE_END_SIZE, lines->held.size - 2 * (size_t) LINE_END_SIZE);
    lines->cut = true;
}

static void hold(Lines *lines, Span piece) {
    while (!span_is_empty(piece)) {
        const size_t size = MIN(span_size(piece), LINE_SIZE_MAX + 1 - lines->held.size);
        buffer_append(&lines->held, piece.at, size);
        piece.at += size;
        if (lines->held.size > LINE_SIZE_MAX)
            cut_middle(lines);
    }
}

Span lines_join(Lines *lines, Span *input) {
    if (lines->given) {
        buffer_clear(&lines->held);
        lines->cut = lines->given = false;
    }

    const char *newline = memchr(input->at, '\n', span_size(*input));
    const Span piece = { input->at, newline ? newline : input->end };
    input->at = newline ? newline + 1 : input->end;
    if (newline && lines->held.size == 0 && span_size(piece) <= LINE_SIZE_MAX)
        return piece;

    hold(lines, piece);
    if (!newline)
        return (Span){ NULL, NULL };
    if (lines->cut)
        cut_middle(lines);
    lines->given = true;
    return span_of(lines->held.data, lines->held.size);
}

void lines_done(Lines *lines) {
    buffer_done(&lines->held);
    *lines = (Lines){ 0 };
}
