/* A campaign's figures as events. */
#include "handlers.h"
#include "stream.h"
#include "views.h"

#define POLL_INTERVAL SECOND

typedef struct LiveStream {
    Stream stream;
    int64_t campaign_id;
    int64_t polled_at;
    int64_t generation;
} LiveStream;

static void fill(Stream *stream) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    AUTO_JSON json_t *object = NULL;
    LiveStream *s = (LiveStream *) stream;
    Backend *backend = stream->backend;
    const int64_t now = time_monotonic();

    if (now - s->polled_at < POLL_INTERVAL)
        return;
    s->polled_at = now;
    if (backend_load_totals(backend) < 0 || (backend->totals.generation == s->generation &&
                                             now - stream->sent_at < STREAM_HEARTBEAT - 2 * POLL_INTERVAL))
        return;
    if (campaign_get(backend->db, s->campaign_id, &campaign) < 0 ||
        view_campaign(backend->db, &campaign, &object) < 0)
        return;

    s->generation = backend->totals.generation;
    (void) json_object_set_new(object, "resources", view_resources(backend));
    AUTO_FREE char *line = json_format(object);
    buffer_printf(&stream->out, "event: metrics\ndata: %s\n\n", line);
    if (state_is_final(campaign.state))
        stream_end(stream, campaign.state);
}

int get_live_metrics(Exchange *x) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    if (path_campaign(x, &campaign) < 0)
        return REFUSED;

    LiveStream *s = xcalloc(1, sizeof *s);
    *s = (LiveStream){ { .fill = fill }, campaign.id, -POLL_INTERVAL, ABSENT };
    /* How soon a browser is to connect again, in milliseconds. */
    buffer_puts(&s->stream.out, "retry: 1000\n\n");
    return reply_stream(x, TYPE_EVENTS, &s->stream);
}
