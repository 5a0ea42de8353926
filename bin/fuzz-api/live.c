/* A campaign's figures as events. */
#include "handlers.h"
#include "stream.h"
#include "upstream.h"

#define LOOK_INTERVAL SECOND

typedef struct LiveStream {
    Stream stream;
    int64_t campaign_id;
    int64_t looked_at;
    int64_t generation;
} LiveStream;

static void fill(Stream *stream) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    AUTO_JSON json_t *object = NULL;
    LiveStream *s = (LiveStream *) stream;
    Site *site = stream->site;
    const int64_t now = time_monotonic();

    if (now - s->looked_at < LOOK_INTERVAL)
        return;
    s->looked_at = now;
    if (site_load_totals(site) < 0 || (site->totals.generation == s->generation &&
                                       now - stream->spoke_at < STREAM_HEARTBEAT - 2 * LOOK_INTERVAL))
        return;
    if (campaign_get(site->db, s->campaign_id, &campaign) < 0 ||
        upstream_campaign(site->db, &campaign, &object) < 0)
        return;

    s->generation = site->totals.generation;
    (void) json_object_set_new(object, "resources", upstream_resources(site));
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
    *s = (LiveStream){ { .fill = fill }, campaign.id, -LOOK_INTERVAL, ABSENT };
    /* How soon a browser is to connect again, in milliseconds. */
    buffer_puts(&s->stream.out, "retry: 1000\n\n");
    return reply_stream(x, TYPE_EVENTS, &s->stream);
}
