/* Carries the engine's lines, and our marks among them, to standard output without ever waiting
 * for the reader. When that falls too far behind, it loses the oldest lines. */
#pragma once

#include "base/buffer.h"
#include "event/event.h"

typedef struct Relay {
    EventOrigin origin;
    int64_t executions_before;
    const char *variant; /* borrowed; NULL if the target has none */
    bool secondary;      /* as in Advice */
    bool is_trial;       /* of a lever */

    Buffer queue;
    bool mid_line; /* the start of the queue's first line has gone out */
    bool broken;   /* nobody reads, or ever will */
    bool is_pipe;
    bool on_terminal;
    int64_t marked; /* when the last mark was made, by the monotonic clock */
} Relay;

void relay_open(Relay *relay);
void relay_done(Relay *relay);

/* A mark with the keys that all have. relay_mark() takes it over. */
json_t *relay_new_mark(const Relay *relay, const char *event);
void relay_mark(Relay *relay, json_t *mark);

/* One or more lines of the engine's, without the last newline. */
void relay_line(Relay *relay, const char *text, size_t size);

/* Ends whatever line an earlier writer has left unfinished. */
void relay_end_line(Relay *relay);

/* Writes what the reader has room for. */
void relay_flush(Relay *relay);

/* The descriptor to poll for POLLOUT, or -1 if nothing waits. */
int relay_waiting_fd(const Relay *relay);
