#include "line-buffer.h"

static void cut_middle(LineBuffer *buffer) {
    buffer_erase(&buffer->held, LINE_END_SIZE, buffer->held.size - 2 * (size_t) LINE_END_SIZE);
    buffer->cut = true;
}

static void hold(LineBuffer *buffer, Span piece) {
    while (!span_is_empty(piece)) {
        const size_t size = MIN(span_size(piece), LINE_SIZE_MAX + 1 - buffer->held.size);
        buffer_append(&buffer->held, piece.at, size);
        piece.at += size;
        if (buffer->held.size > LINE_SIZE_MAX)
            cut_middle(buffer);
    }
}

Span line_buffer_join(LineBuffer *buffer, Span *input) {
    if (buffer->given) {
        buffer_clear(&buffer->held);
        buffer->cut = buffer->given = false;
    }

    const char *newline = memchr(input->at, '\n', span_size(*input));
    const Span piece = { input->at, newline ? newline : input->end };
    input->at = newline ? newline + 1 : input->end;
    if (newline && buffer->held.size == 0 && span_size(piece) <= LINE_SIZE_MAX)
        return piece;

    hold(buffer, piece);
    if (!newline)
        return (Span){ NULL, NULL };
    if (buffer->cut)
        cut_middle(buffer);
    buffer->given = true;
    return span_of(buffer->held.data, buffer->held.size);
}

void line_buffer_done(LineBuffer *buffer) {
    buffer_done(&buffer->held);
    *buffer = (LineBuffer){ 0 };
}
