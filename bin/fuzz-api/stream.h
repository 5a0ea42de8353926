/* Replies that are made as the client takes them. One that never reads therefore costs one portion of
 * memory, until it is idle for long enough to be dropped. Only the main thread has streams. */
#pragma once

#include "exchange.h"

/* After so much silence a stream of events says something, which shows whether its client is there. */
#define STREAM_HEARTBEAT (5 * SECOND)

enum {
    STREAM_PORTION = 4096
};

typedef struct Stream Stream;

/* The first member of a structure on the heap, which the stream frees. */
struct Stream {
    /* Appends about STREAM_PORTION bytes at most to out, or nothing if there is no news. */
    void (*fill)(Stream *stream);
    void (*done)(Stream *stream); /* may be NULL */
    Buffer out;
    bool ended; /* out is the last */

    Site *site;
    struct MHD_Connection *connection;
    int64_t spoke_at;
    bool asleep;
    Stream *next;
};

/* Takes over the stream, even if it refuses. */
int reply_stream(Exchange *x, const char *type, Stream *stream);

/* Adds the event that tells a client not to connect again, and ends the stream. */
void stream_end(Stream *stream, State state);

unsigned streams_count(void);

/* Has those that had no news look again. */
void streams_wake(void);

/* Breaks them all off, and any later one, as libmicrohttpd requires before it stops. */
void streams_break(void);
