#include "campaigns.h"

#include "campaign/comparison.h"
#include "db/change.h"
#include "db/measurement.h"
#include "handlers.h"
#include "redact.h"
#include "views.h"

int reply_campaign(Exchange *x, unsigned status, int64_t id) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    json_t *object = NULL;
    if (check_db(x, campaign_get(x->db, id, &campaign)) < 0 ||
        check_db(x, view_campaign(x->db, &campaign, &object)) < 0)
        return REFUSED;
    return reply_json(x, status, object);
}

int reply_campaigns(Exchange *x, const char *target, const char *state, int64_t default_limit,
                    CampaignView *view) {
    CLEANUP(campaign_list_done) CampaignList campaigns = { 0 };
    CLEANUP(listing_done) Listing listing = { 0 };
    Paging paging;
    json_t *object;

    if (query_paging(x, default_limit, &paging) < 0)
        return REFUSED;
    int r = campaign_list_before(x->db,
                                 &(CampaignFilter){ .target = target, .state = state, .limit = paging.limit },
                                 paging.before, &campaigns);
    LIST_FOREACH (campaign, &campaigns)
        if (r == 0 && (r = view(x->db, campaign, &object)) == 0)
            listing_add(&listing, object);
    return check_db(x, r) ?: reply_listing(x, &listing, &paging);
}

int get_campaigns(Exchange *x) {
    const char *state = NULL;
    return query_choice(x, "state", state_names, &state)
               ?: reply_campaigns(x, exchange_query(x, "target_name"), state, PAGE_ROWS_MAX, view_campaign);
}

int get_campaign(Exchange *x) {
    int64_t id;
    return path_id(x, 0, "campaign", &id) ?: reply_campaign(x, MHD_HTTP_OK, id);
}

/* The part of a summary that a comparison needs; its reports could be megabytes. */
static int load_side(Exchange *x, size_t index, Summary *side) {
    int64_t id;
    if (path_id(x, index, "campaign", &id) < 0 || check_db(x, campaign_get(x->db, id, &side->campaign)) < 0)
        return REFUSED;
    return check_db(x, attempt_list_distinct(x->db, id, &side->builds));
}

int get_comparison(Exchange *x) {
    CLEANUP(summary_done) Summary a = { 0 }, b = { 0 };
    json_t *answer = NULL;
    if (load_side(x, 0, &a) < 0 || load_side(x, 1, &b) < 0 ||
        check_db(x, comparison_make(x->db, &a, &b, &answer)) < 0)
        return REFUSED;
    return reply_json(x, MHD_HTTP_OK, redact_build_args(answer));
}

int get_series(Exchange *x) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    CLEANUP(sample_list_done) SampleList list = { 0 };
    if (path_campaign(x, &campaign) < 0 || check_db(x, sample_list(x->db, campaign.id, &list)) < 0)
        return REFUSED;
    return reply_rows(x, &list, sample_to_json, NULL);
}

int get_coverage(Exchange *x) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    CLEANUP(measurement_list_done) MeasurementList list = { 0 };
    if (path_campaign(x, &campaign) < 0 || check_db(x, measurement_list(x->db, campaign.id, &list)) < 0)
        return REFUSED;
    return reply_rows(x, &list, measurement_to_json, NULL);
}

static json_t *view_attempt(const Attempt *attempt) {
    return redact_build_args(attempt_to_json(attempt));
}

int get_attempts(Exchange *x) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    CLEANUP(attempt_list_done) AttemptList list = { 0 };
    if (path_campaign(x, &campaign) < 0 ||
        check_db(x, attempt_list(x->db, campaign.id, PAGE_ROWS_MAX, &list)) < 0)
        return REFUSED;
    return reply_rows(x, &list, view_attempt, NULL);
}

int get_events(Exchange *x) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    CLEANUP(change_list_done) ChangeList list = { 0 };
    if (path_campaign(x, &campaign) < 0 ||
        check_db(x, change_list_latest(x->db, campaign.id, PAGE_ROWS_MAX, &list)) < 0)
        return REFUSED;
    return reply_rows(x, &list, change_to_event, NULL);
}
