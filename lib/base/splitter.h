/* Cuts a stream into lines, in bounded memory. Start it as { .limit = N }. */
#pragma once

#include <stdbool.h>

#include "base/buffer.h"

typedef struct Line {
    const char *text; /* without the newline, and followed by a NUL */
    size_t size;
    bool cut; /* the limit ended it, and the next Line goes on with the rest */
} Line;

typedef struct Splitter {
    size_t limit;
    Buffer pending;
    bool complete;
} Splitter;

/* Takes bytes from *data until a line is complete, and returns true, or until none are left.
 * The line is valid until the next call. */
bool splitter_next(Splitter *splitter, const char **data, size_t *size, Line *ret_line);

/* At the end of the stream: a last line that has no newline, if there is one. */
bool splitter_finish(Splitter *splitter, Line *ret_line);

void splitter_done(Splitter *splitter);
