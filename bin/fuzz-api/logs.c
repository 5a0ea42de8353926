/* An engine's output: its last lines as JSON, or those and all that follow as events. */
#include <inttypes.h>

#include "base/splitter.h"
#include "base/text.h"
#include "handlers.h"
#include "state/engine-log.h"
#include "stream.h"

#define STATE_INTERVAL SECOND

enum {
    DEFAULT_TAIL = 100
};

typedef struct LogStream {
    Stream stream;
    CampaignLog log;
    Splitter lines;
    char chunk[STREAM_PORTION];
    const char *rest; /* of chunk */
    size_t rest_size;

    int64_t lines_left; /* of a tail, which ends however fast the log grows */
    bool has_lines;

    int64_t campaign_id;
    State state;
    int64_t state_read_at;
} LogStream;

static void log_stream_done(Stream *stream) {
    LogStream *s = (LogStream *) stream;
    campaign_log_done(&s->log);
    splitter_done(&s->lines);
}

static bool next_line(LogStream *s, Line *line) {
    while (!splitter_next(&s->lines, &s->rest, &s->rest_size, line)) {
        s->rest = s->chunk;
        s->rest_size = campaign_log_read(&s->log, s->chunk, sizeof s->chunk);
        if (s->rest_size == 0)
            return false;
    }
    return true;
}

static void add_string(LogStream *s, const Line *line) {
    AUTO_FREE char *repaired = utf8_repair(line->text, line->size);
    AUTO_JSON json_t *string = must_have(json_string_nocheck(repaired));
    AUTO_FREE char *quoted = json_format(string);

    buffer_printf(&s->stream.out, "%s%s", s->has_lines ? "," : "", quoted);
    s->has_lines = true;
    s->lines_left -= !line->cut;
}

static void fill_tail(Stream *stream) {
    LogStream *s = (LogStream *) stream;
    Line line;

    while (stream->out.size < STREAM_PORTION && s->lines_left > 0 && next_line(s, &line))
        add_string(s, &line);
    if (stream->out.size >= STREAM_PORTION)
        return;
    if (s->lines_left > 0 && splitter_finish(&s->lines, &line))
        add_string(s, &line);
    buffer_puts(&stream->out, "]}\n");
    stream->ended = true;
}

/* A carriage return would end the field, and so let a target forge events. */
static void add_event(LogStream *s, const Line *line) {
    AUTO_FREE char *repaired = utf8_repair(line->text, line->size);
    Buffer *out = &s->stream.out;

    buffer_printf(out, "id: %" PRId64 "-%" PRId64 "\nevent: log\ndata: ", s->log.file,
                  s->log.offset - (int64_t) s->rest_size);
    for (char *rest = repaired; rest;) {
        AUTO_FREE char *safe = text_printable(strsep(&rest, "\t"));
        buffer_printf(out, "%s%s", safe, rest ? "\t" : "\n\n");
    }
}

static void read_state(LogStream *s) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    s->state_read_at = time_monotonic();
    if (campaign_get(s->stream.backend->db, s->campaign_id, &campaign) == 0)
        s->state = campaign.state;
}

static void fill_events(Stream *stream) {
    LogStream *s = (LogStream *) stream;
    Line line;

    /* The state is read before the log, so that no line written before the campaign ended is missed. */
    if (time_monotonic() - s->state_read_at >= STATE_INTERVAL)
        read_state(s);
    while (stream->out.size < STREAM_PORTION && next_line(s, &line))
        add_event(s, &line);
    if (stream->out.size >= STREAM_PORTION || !state_is_final(s->state))
        return;
    if (splitter_finish(&s->lines, &line))
        add_event(s, &line);
    stream_end(stream, s->state);
}

/* Returns whether the client has said where it was. */
static bool seek_last_event(const Exchange *x, CampaignLog *log) {
    AUTO_FREE char *id = xstrdup(exchange_header(x, "Last-Event-ID") ?: "");
    char *rest = id;
    int64_t file, offset;

    if (parse_integer(strsep(&rest, "-"), 0, INT64_MAX, &file) < 0 || !rest ||
        parse_integer(rest, 0, INT64_MAX, &offset) < 0)
        return false;
    campaign_log_seek(log, file, offset);
    return true;
}

int get_logs(Exchange *x) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    int64_t tail = DEFAULT_TAIL;
    bool follow = false;
    CampaignLog log;
    Error error;

    if (query_integer(x, "tail", 1, TAIL_LINES_MAX, &tail) < 0 || query_boolean(x, "follow", &follow) < 0 ||
        path_campaign(x, &campaign) < 0)
        return REFUSED;
    if (campaign_log_open(x->loaded->config.state, campaign.id, &log, &error) < 0) {
        campaign_log_done(&log);
        return refuse(x, MHD_HTTP_SERVICE_UNAVAILABLE, "%s", error.message);
    }
    if (!follow || !seek_last_event(x, &log))
        campaign_log_seek_tail(&log, tail);

    LogStream *s = xcalloc(1, sizeof *s);
    *s = (LogStream){ .stream = { follow ? fill_events : fill_tail, .done = log_stream_done },
                      .log = log,
                      .lines.limit = LINE_BYTES_MAX,
                      .rest = s->chunk,
                      .lines_left = tail,
                      .campaign_id = campaign.id };
    /* A comment at once, since some clients and proxies wait for a first byte. */
    buffer_puts(&s->stream.out, follow ? ": \n\n" : "{\"logs\":[");
    return reply_stream(x, follow ? TYPE_EVENTS : TYPE_JSON, &s->stream);
}
