/* The host at a glance. */
#include "base/text.h"
#include "campaign/advice.h"
#include "db/bug.h"
#include "db/sample.h"
#include "db/tally.h"
#include "handlers.h"
#include "views.h"

enum {
    TREND_POINTS = 24
};

int get_health(Exchange *x) {
    return check_db(x, backend_load_totals(x->backend))
               ?: reply_json(x, MHD_HTTP_OK,
                             json_pack("{s:s, s:s, s:I, s:f}", "status", "ok", "version", FUZZPIPE_VERSION,
                                       "active_campaigns", (json_int_t) x->backend->totals.active,
                                       "uptime_seconds",
                                       (double) (time_monotonic() - x->backend->started_at) / SECOND));
}

int get_token(Exchange *x) {
    return reply_json(x, MHD_HTTP_OK, json_pack("{s:s}", "status", "ok"));
}

int get_summary(Exchange *x) {
    (void) backend_load_targets(x->backend);
    return check_db(x, backend_load_totals(x->backend))
               ?: reply_json(x, MHD_HTTP_OK, view_totals(x->backend));
}

int get_resources(Exchange *x) {
    return check_db(x, backend_load_totals(x->backend))
               ?: reply_json(x, MHD_HTTP_OK, view_resources(x->backend));
}

typedef struct Board {
    CampaignList campaigns;
    TallyList tallies;
    BugCountList bugs;
    Strv names;
    Listing rows;
} Board;

static void board_done(Board *board) {
    campaign_list_done(&board->campaigns);
    tally_list_done(&board->tallies);
    bug_count_list_done(&board->bugs);
    strv_done(&board->names);
    listing_done(&board->rows);
}

/* Of the samples that have a true count of edges: evenly spread, with the first and the last. */
static json_t *trend_of(const SampleList *samples) {
    AUTO_FREE const Sample **known = xcalloc(samples->count + 1, sizeof(const Sample *));
    json_t *trend = must_have(json_array());
    size_t count = 0;

    LIST_FOREACH (sample, samples)
        if (sample->coverage_edges != ABSENT && sample->edges_caveat == EDGES_NO_CAVEAT)
            known[count++] = sample;
    const size_t points = MIN(count, TREND_POINTS);
    for (size_t i = 0; i < points; i++) {
        const Sample *sample = known[i * (count - 1) / MAX(points - 1, 1)];
        (void) json_array_append_new(trend, json_pack("[f, I]", (double) sample->run_time / SECOND,
                                                      (json_int_t) sample->coverage_edges));
    }
    return trend;
}

static int add_campaign(Db *db, json_t *array, const Campaign *campaign, const Target *target) {
    CLEANUP(sample_list_done) SampleList samples = { 0 };
    AUTO_JSON json_t *advice = NULL;
    json_t *object = NULL;

    const int r = sample_list(db, campaign->id, &samples) ?: advice_find(db, campaign, target, &advice) ?: view_campaign(db, campaign, &object);
    if (r == 0) {
        (void) json_object_set_new(object, "trend", trend_of(&samples));
        (void) json_object_set(object, "advice", advice ?: json_null());
        (void) json_array_append_new(array, object);
    }
    return r;
}

static int add_row(Exchange *x, Board *board, const char *name) {
    const Target *target = backend_target(x->backend, name);
    json_t *bugs = json_object(), *campaigns = json_array();
    json_t *row =
        must_have(json_pack("{s:s, s:b, s:n, s:I, s:o, s:o}", "name", name, "configured", target != NULL,
                            "problem", "crash_count", (json_int_t) tally_sum_crashes(&board->tallies, name),
                            "bugs", bugs, "campaigns", campaigns));
    int r = 0;

    json_put_text(row, "problem", target ? target->problem : NULL);
    for (BugStatus status = 0; status < BUG_STATUS_COUNT; status++)
        json_put_count(bugs, bug_status_names[status], bug_count_find(&board->bugs, name, status).count);
    LIST_FOREACH (campaign, &board->campaigns)
        if (r == 0 && streq(campaign->target, name))
            r = add_campaign(x->db, campaigns, campaign, target);
    listing_add(&board->rows, row);
    return r;
}

int get_target_board(Exchange *x) {
    CLEANUP(board_done) Board board = { 0 };
    AUTO_JSON json_t *head = must_have(json_pack("{s:n}", "problem"));

    json_put_text(head, "problem", backend_load_targets(x->backend));
    int r = campaign_list_current(x->db, &board.campaigns);
    if (r == 0)
        r = tally_list(x->db, &board.tallies);
    if (r == 0)
        r = bug_count(x->db, &board.bugs);
    LIST_FOREACH (target, &x->backend->targets)
        strv_add(&board.names, target->name);
    LIST_FOREACH (campaign, &board.campaigns)
        if (!strv_contains(&board.names, campaign->target))
            strv_add(&board.names, campaign->target);
    strv_sort(&board.names);
    STRV_FOREACH (name, &board.names)
        if (r == 0)
            r = add_row(x, &board, name);
    if (r < 0)
        return check_db(x, r);

    AUTO_FREE char *problem = json_format(json_object_get(head, "problem"));
    Buffer text = { 0 };
    buffer_printf(&text, "{\"problem\":%s,\"targets\":%s]}\n", problem,
                  board.rows.count > 0 ? board.rows.text.data : "[");
    return reply_buffer(x, MHD_HTTP_OK, TYPE_JSON, &text);
}
