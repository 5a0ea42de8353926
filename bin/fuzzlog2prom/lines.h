/* Reads → lines, in bounded memory. The lines do not depend on where the reads fell. */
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
typedef struct Lines {
    Buffer held; /* the line that a read left unfinished */
    bool cut;    /* it has lost its middle */
    bool given;  /* it is finished, and the caller has it */
} Lines;

/* Takes the next line, without its newline, from input. It points into input or, until the next call,
 * into lines. If there is no whole line, keeps what is left and returns { NULL }. */
Span lines_join(Lines *lines, Span *input);

/* The same, in line for the usual case: nothing is held, and the whole line is there. */
static inline Span lines_next(Lines *lines, Span *input) {
    const Span line = { input->at, memchr(input->at, '\n', span_size(*input)) };
    if (!line.end || lines->held.size > 0 || span_size(line) > LINE_SIZE_MAX)
        return lines_join(lines, input);
    input->at = line.end + 1;
    return line;
}

/* Whether the line just returned points into lines. */
static inline bool lines_own_last(const Lines *lines) {
    return lines->given;
}

static inline bool lines_hold_unfinished(const Lines *lines) {
    return lines->held.size > 0 && !lines->given;
}

void lines_done(Lines *lines);
