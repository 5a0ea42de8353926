#include "stream.h"

#include <string.h>

static Stream *streams;
static unsigned count;
static bool aborting;

static void stream_free(void *argument) {
    AUTO_FREE Stream *stream = argument;
    Stream **link = &streams;

    while (*link != stream)
        link = &(*link)->next;
    *link = stream->next;
    count--;
    if (stream->done)
        stream->done(stream);
    buffer_done(&stream->out);
}

/* Returns whether the connection has something to do. */
static bool stream_refill(Stream *stream) {
    if (stream->out.size == 0 && !stream->ended && !aborting)
        stream->fill(stream);
    if (stream->out.size == 0 && !stream->ended && time_monotonic() - stream->sent_at >= STREAM_HEARTBEAT)
        buffer_puts(&stream->out, ": \n\n");
    return stream->out.size > 0 || stream->ended || aborting;
}

static ssize_t stream_read(void *argument, uint64_t position, char *data, size_t room) {
    Stream *stream = argument;
    (void) position;

    if (!stream_refill(stream)) {
        stream->suspended = true;
        MHD_suspend_connection(stream->connection);
        return 0;
    }
    if (aborting)
        return MHD_CONTENT_READER_END_WITH_ERROR;
    if (stream->out.size == 0)
        return MHD_CONTENT_READER_END_OF_STREAM;

    const size_t size = MIN(room, stream->out.size);
    memcpy(data, stream->out.data, size);
    buffer_erase(&stream->out, 0, size);
    stream->sent_at = time_monotonic();
    return (ssize_t) size;
}

int reply_stream(Exchange *x, const char *type, Stream *stream) {
    stream->backend = x->backend;
    stream->connection = x->connection;
    stream->sent_at = time_monotonic();
    stream->next = streams;
    streams = stream;
    if (++count > STREAMS_MAX) {
        stream_free(stream);
        reply_error(x, MHD_HTTP_SERVICE_UNAVAILABLE, "%d streams are open, which is the most; close some",
                    STREAMS_MAX);
        reply_header(x, MHD_HTTP_HEADER_RETRY_AFTER, "5");
        return REFUSED;
    }
    (void) reply_with(x, MHD_HTTP_OK, type,
                      MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, STREAM_PORTION, stream_read, stream,
                                                        stream_free));
    /* nginx would otherwise hold events back. */
    reply_header(x, "X-Accel-Buffering", "no");
    return 0;
}

void stream_end(Stream *stream, State state) {
    buffer_printf(&stream->out, "event: end\ndata: {\"state\":\"%s\"}\n\n", state_names[state]);
    stream->ended = true;
}

unsigned streams_count(void) {
    return count;
}

void streams_wake(void) {
    for (Stream *stream = streams; stream; stream = stream->next)
        if (stream->suspended && stream_refill(stream)) {
            stream->suspended = false;
            MHD_resume_connection(stream->connection);
        }
}

void streams_abort(void) {
    aborting = true;
    streams_wake();
}
