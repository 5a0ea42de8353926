#include "stream.h"

#include <string.h>

static Stream *streams;
static unsigned count;
static bool breaking;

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
static bool stream_stir(Stream *stream) {
    if (stream->out.size == 0 && !stream->ended && !breaking)
        stream->fill(stream);
    if (stream->out.size == 0 && !stream->ended && time_monotonic() - stream->spoke_at >= STREAM_HEARTBEAT)
        buffer_puts(&stream->out, ": \n\n");
    return stream->out.size > 0 || stream->ended || breaking;
}

static ssize_t stream_read(void *argument, uint64_t position, char *data, size_t room) {
    Stream *stream = argument;
    (void) position;

    if (!stream_stir(stream)) {
        stream->asleep = true;
        MHD_suspend_connection(stream->connection);
        return 0;
    }
    if (breaking)
        return MHD_CONTENT_READER_END_WITH_ERROR;
    if (stream->out.size == 0)
        return MHD_CONTENT_READER_END_OF_STREAM;

    const size_t size = MIN(room, stream->out.size);
    memcpy(data, stream->out.data, size);
    buffer_erase(&stream->out, 0, size);
    stream->spoke_at = time_monotonic();
    return (ssize_t) size;
}

int reply_stream(Exchange *x, const char *type, Stream *stream) {
    stream->site = x->site;
    stream->connection = x->connection;
    stream->spoke_at = time_monotonic();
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
        if (stream->asleep && stream_stir(stream)) {
            stream->asleep = false;
            MHD_resume_connection(stream->connection);
        }
}

void streams_break(void) {
    breaking = true;
    streams_wake();
}
