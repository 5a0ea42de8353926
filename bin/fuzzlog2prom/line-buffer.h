/* Cuts the input into lines, in bounded memory. The lines do not depend on how the reads were split. */
#pragma once

#include "base/buffer.h"
#include "base/span.h"

enum {
    /* Holds a json-file record: 16 KiB of log, each byte of which may take six. */
    LINE_SIZE_MAX = 128 * 1024,
    /* A longer line keeps this much of each end: a pipe's prefix starts it, and a status may end it. */
    LINE_END_SIZE = 2048,
};

/* Start it as { 0 }. */
typedef struct LineBuffer {
    Buffer held; /* the line that a read left unfinished */
    bool cut;    /* it has lost its middle */
    bool given;  /* it is finished, and the caller has it */
} LineBuffer;

/* Takes the next line, without its newline, from input. It points into input or, until the next call,
 * into buffer. If there is no whole line, keeps what is left and returns { NULL }. */
Span line_buffer_join(LineBuffer *buffer, Span *input);

/* The same, inlined for the usual case: nothing is held, and the whole line is there. */
static inline Span line_buffer_next(LineBuffer *buffer, Span *input) {
    const Span line = { input->at, memchr(input->at, '\n', span_size(*input)) };
    if (!line.end || buffer->held.size > 0 || span_size(line) > LINE_SIZE_MAX)
        return line_buffer_join(buffer, input);
    input->at = line.end + 1;
    return line;
}

/* Whether the line just returned points into buffer. */
static inline bool line_buffer_owns_last(const LineBuffer *buffer) {
    return buffer->given;
}

static inline bool line_buffer_has_unfinished(const LineBuffer *buffer) {
    return buffer->held.size > 0 && !buffer->given;
}

void line_buffer_done(LineBuffer *buffer);
