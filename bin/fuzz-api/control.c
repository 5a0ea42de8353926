/* Stop, pause and resume. */
#include <inttypes.h>

#include "campaigns.h"
#include "handlers.h"

static int request_and_await(Exchange *x, Request request,
                             int (*await)(const Control *, int64_t, Campaign *, Error *)) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    AUTO_MANAGER Manager *manager = NULL;
    Error error;

    if (path_campaign(x, &campaign) < 0)
        return REFUSED;
    const int64_t id = campaign.id;
    if (request_is_met(request, campaign.state))
        return refuse(x, MHD_HTTP_CONFLICT, "campaign %" PRId64 " of %s is already %s", id, campaign.target,
                      state_names[campaign.state]);
    const int stored = campaign_request(x->db, id, request, ACTOR_API);
    if (request != REQUEST_STOP && check_db(x, stored) < 0)
        return REFUSED;

    /* A campaign of fuzzctl run needs no systemd. */
    (void) manager_open(x->loaded->config.scope, &manager, &error);
    const Control control = control_of(x, manager, ACTOR_API);
    const int r = stored < 0
                      ? control_stop_unrecorded(&control, campaign.instance, id, &error) ?: STOP_UNRECORDED
                      : await(&control, id, &campaign, &error);
    if (r < 0)
        return refuse(x, MHD_HTTP_SERVICE_UNAVAILABLE, "%s", error.message);
    if (r == STOP_UNRECORDED)
        return refuse(x, MHD_HTTP_SERVICE_UNAVAILABLE,
                      "campaign %" PRId64 " is stopped, but the database cannot record that yet", id);
    return reply_campaign(x, MHD_HTTP_OK, id);
}

int delete_campaign(Exchange *x) {
    return request_and_await(x, REQUEST_STOP, control_await_stop);
}

int post_pause(Exchange *x) {
    return request_and_await(x, REQUEST_PAUSE, control_await_pause);
}

int post_resume(Exchange *x) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    const Control control = control_of(x, NULL, ACTOR_API);
    Error error;

    if (path_campaign(x, &campaign) < 0)
        return REFUSED;
    const int r = control_resume(&control, campaign.id, &error);
    if (r < 0)
        return refuse(x, r == -EALREADY ? MHD_HTTP_CONFLICT : MHD_HTTP_SERVICE_UNAVAILABLE, "%s",
                      error.message);
    return reply_campaign(x, MHD_HTTP_OK, campaign.id);
}
