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
    /* Appends about STREAM_PORTION bytes at most to out, or nothing if there is nothing new. */
    void (*fill)(Stream *stream);
    void (*done)(Stream *stream); /* may be NULL */
    Buffer out;
    bool ended; /* out is the last */

    Backend *backend;
    struct MHD_Connection *connection;
    int64_t sent_at;
    bool suspended;
    Stream *next;
};

/* Takes over the stream, even if it refuses. */
int reply_stream(Exchange *x, const char *type, Stream *stream);

/* Adds the event that tells a client not to connect again, and ends the stream. */
void stream_end(Stream *stream, State state);

unsigned streams_count(void);

/* Resumes the suspended streams that now have something to send. */
void streams_wake(void);

/* Aborts every stream, and any later one, as libmicrohttpd requires before it stops. */
void streams_abort(void);
