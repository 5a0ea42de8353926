/* stop, pause and resume. */
#include <inttypes.h>

#include "base/text.h"
#include "campaign/describe.h"
#include "cli/output.h"
#include "health/stop-note.h"
#include "state/layout.h"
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

static bool has_named(const CampaignList *campaigns, const char *word) {
    LIST_FOREACH (campaign, campaigns)
        if (is_named(campaign, word))
            return true;
    return false;
}

static int check_word(const Call *call, const CampaignList *live, const char *word) {
    CLEANUP(campaign_done) Campaign last = { 0 };

    if (has_named(live, word))
        return EXIT_SUCCESS;
    if (campaign_get_by_word(call->control.db, word, &last) < 0)
        return call_fail(call);
    return cli_fail(EXIT_FAILURE, "campaign %" PRId64 " of %s has already ended: it is %s", last.id,
                    last.target, campaign_state_word(&last));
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

static void report_unrecorded(const Call *call, const Campaign *campaign) {
    if (call->json)
        output_json(must_have(json_pack(
            "{s:o, s:s, s:s, s:b}", "id", campaign->id == ABSENT ? json_null() : json_integer(campaign->id),
            "target", campaign->target, "instance", campaign->instance, "recorded", false)));
    else
        output_line("%s is stopped, which the database does not show yet", campaign->instance);
}

static int await_all(Call *call, const CampaignList *live,
                     int (*await)(const Control *, int64_t, Campaign *, Error *)) {
    int status = EXIT_SUCCESS;
    Error error;

    LIST_FOREACH (campaign, live) {
        if (!is_chosen(call, campaign))
            continue;
        const int r = await(&call->control, campaign->id, campaign, &error);
        if (r < 0)
            status = cli_fail(EXIT_FAILURE, "%s", error.message);
        else if (r == STOP_UNRECORDED)
            report_unrecorded(call, campaign);
        else
            call_report(call, campaign);
    }
    return status;
}

/* Adds a stand-in, with no id, for each unit that runs without a live campaign that we know of. */
static void add_strays(const UnitList *units, const CampaignList *live, CampaignList *strays) {
    LIST_FOREACH (unit, units) {
        AUTO_FREE char *instance = unit->is_up && !unit->is_leaving ? unit_instance(unit) : NULL;
        AUTO_FREE char *target = instance ? instance_target(instance) : NULL;
        bool is_known = !target;

        LIST_FOREACH (campaign, live)
            is_known = is_known || streq(campaign->instance, instance);
        if (is_known)
            continue;
        strays->items = xreallocarray(strays->items, strays->count + 1, sizeof *strays->items);
        strays->items[strays->count++] =
            (Campaign){ .id = ABSENT, .target = TAKE(target), .instance = TAKE(instance) };
    }
}

static int stop_unrecorded(const Call *call, const CampaignList *campaigns) {
    int status = EXIT_SUCCESS;
    Error error;

    /* The notes come first, so that all stop together. */
    LIST_FOREACH (campaign, campaigns)
        if (is_chosen(call, campaign))
            (void) stop_note_write(&call->config, campaign->instance, call->actor);
    LIST_FOREACH (campaign, campaigns) {
        if (!is_chosen(call, campaign))
            continue;
        if (control_stop_unrecorded(&call->control, campaign->instance, campaign->id, &error) < 0)
            status = cli_fail(EXIT_FAILURE, "%s", error.message);
        else
            report_unrecorded(call, campaign);
    }
    return status;
}

/* Whatever is wrong with the database, the engines end. */
int verb_stop(Call *call) {
    CLEANUP(campaign_list_done) CampaignList live = { 0 }, strays = { 0 };
    CLEANUP(unit_list_done) UnitList units = { 0 };
    Control *control = &call->control;
    Error error;

    int status = call_load(call);
    if (status != EXIT_SUCCESS)
        return status;
    /* The units are listed first, since a campaign has its row before its unit. */
    control->manager = manager_of(&call->config);
    if (control->manager)
        (void) manager_list_units(control->manager, &units, &error);
    else
        (void) manager_open(call->config.scope, &control->manager, &error);

    int r = call_connect(call, DB_WRITE, &error);
    if (r < 0)
        (void) call_connect(call, DB_READ, &(Error){ "" });
    const bool is_read = control->db && campaign_list_live(control->db, &live) == 0;
    if (r == 0 && (r = !is_read ? -EIO : live.count == 0 ? 0 : request_all(call, &live, REQUEST_STOP)) < 0)
        (void) error_set(&error, r, "%s", db_message(control->db));
    add_strays(&units, &live, &strays);
    if (r < 0 && live.count + strays.count == 0)
        return cli_fail(EXIT_FAILURE, "%s", error.message);
    if (r < 0)
        log_warning("%s", error.message);

    STRV_FOREACH (word, &call->arguments)
        if (!has_named(&strays, word))
            status =
                (is_read ? check_word(call, &live, word)
                         : cli_fail(EXIT_FAILURE, "no unit runs '%s'; name a target, or give --all", word))
                    ?: status;
    status = (r < 0 ? stop_unrecorded(call, &live) : await_all(call, &live, control_await_stop)) ?: status;
    return stop_unrecorded(call, &strays) ?: status;
}

int verb_pause(Call *call) {
    CLEANUP(campaign_list_done) CampaignList live = { 0 };

    const int status = choose(call, &live);
    if (live.count == 0)
        return status;
    if (request_all(call, &live, REQUEST_PAUSE) < 0)
        return call_fail(call);
    return await_all(call, &live, control_await_pause) ?: status;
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
