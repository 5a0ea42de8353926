/* stop, pause and resume. */
#include <inttypes.h>

#include "base/text.h"
#include "verbs.h"

static bool is_named(const Campaign *campaign, const char *word) {
    int64_t id;
    if (parse_integer(word, 0, INT64_MAX, &id) == 0)
        return campaign->id == id;
    return streq(word, strchr(word, ':') ? campaign->instance : campaign->target);
}

static bool is_chosen(const Call *call, const Campaign *campaign) {
    STRV_FOREACH (word, &call->arguments)
        if (is_named(campaign, word))
            return true;
    return call->all;
}

static int check_word(const Call *call, const CampaignList *live, const char *word) {
    CLEANUP(campaign_done) Campaign last = { 0 };

    LIST_FOREACH (campaign, live)
        if (is_named(campaign, word))
            return EXIT_SUCCESS;
    if (campaign_get_by_word(call->control.db, word, &last) < 0)
        return call_fail(call);
    return cli_fail(EXIT_FAILURE, "campaign %" PRId64 " of %s has already ended: it is %s", last.id,
                    last.target, state_names[last.state]);
}

/* A word that names nothing live is an error, but does not keep the rest from being done. */
static int choose(Call *call, CampaignList *live) {
    int status = call_open(call, DB_WRITE);
    if (status != EXIT_SUCCESS)
        return status;
    if (campaign_list_live(call->control.db, live) < 0)
        return call_fail(call);
    STRV_FOREACH (word, &call->arguments)
        status = check_word(call, live, word) ?: status;
    return status;
}

/* All are asked at once, or one that waits would be admitted in the place of one that has gone. */
static int request_all(const Call *call, const CampaignList *live, Request request) {
    int r = db_begin(call->control.db, TRANSACTION_DURABLE);
    LIST_FOREACH (campaign, live)
        if (r == 0 && is_chosen(call, campaign))
            r = campaign_request(call->control.db, campaign->id, request, call->actor);
    return db_end(call->control.db, r);
}

static int request_and_await(Call *call, Request request,
                             int (*await)(const Control *, int64_t, Campaign *, Error *)) {
    CLEANUP(campaign_list_done) CampaignList live = { 0 };
    Error error;

    int status = choose(call, &live);
    if (live.count == 0)
        return status;
    if (request_all(call, &live, request) < 0)
        return call_fail(call);

    (void) manager_open(call->config.scope, &call->control.manager, &error);
    LIST_FOREACH (campaign, &live) {
        if (!is_chosen(call, campaign))
            continue;
        if (await(&call->control, campaign->id, campaign, &error) < 0)
            status = cli_fail(EXIT_FAILURE, "%s", error.message);
        else
            call_report(call, campaign);
    }
    return status;
}

int verb_stop(Call *call) {
    return request_and_await(call, REQUEST_STOP, control_await_stop);
}

int verb_pause(Call *call) {
    return request_and_await(call, REQUEST_PAUSE, control_await_pause);
}

int verb_resume(Call *call) {
    CLEANUP(campaign_list_done) CampaignList live = { 0 };
    Error error;

    int status = choose(call, &live);
    LIST_FOREACH (campaign, &live) {
        if (!is_chosen(call, campaign))
            continue;
        const int r = control_resume(&call->control, campaign->id, &error);
        if (r < 0 && (r != -EALREADY || !call->all))
            status = cli_fail(EXIT_FAILURE, "%s", error.message);
        else if (r == 0 && campaign_get(call->control.db, campaign->id, campaign) == 0)
            call_report(call, campaign);
    }
    return status;
}
