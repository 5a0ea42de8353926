#include "db/campaign.h"

#include <inttypes.h>

#include "base/text.h"
#include "db/campaign-json.h"
#include "db/change.h"
#include "db/query.h"
#include "db/tally.h"

static const Column columns[] = {
    PUBLIC(Campaign, id, INTEGER),
    PUBLIC(Campaign, target, TEXT),
    PUBLIC(Campaign, instance, TEXT),
    PUBLIC(Campaign, runner, TEXT),
    ENUM(Campaign, state, "state", state_names),
    ENUM(Campaign, exit_reason, "exit_reason", reason_names),
    PUBLIC(Campaign, detail, TEXT),
    PUBLIC(Campaign, waiting, TEXT),
    ENUM(Campaign, starts_from, NULL, state_names),
    PUBLIC(Campaign, started_by, TEXT),
    PUBLIC(Campaign, stopped_by, TEXT),
    PUBLIC(Campaign, created_at, TIME),
    PUBLIC(Campaign, started_at, TIME),
    PUBLIC(Campaign, changed_at, TIME),
    PUBLIC(Campaign, ended_at, TIME),
    PUBLIC_AS(Campaign, millicores, MILLI, "cpus"),
    PUBLIC_AS(Campaign, memory, INTEGER, "memory_limit_bytes"),
    PUBLIC_AS(Campaign, rss_limit, INTEGER, "rss_limit_bytes"),
    PUBLIC_AS(Campaign, enforced, BOOL, "limits_enforced"),
    PUBLIC(Campaign, priority, INTEGER),
    PUBLIC(Campaign, retries, INTEGER),
    PUBLIC(Campaign, keep_going, BOOL),
    PUBLIC_AS(Campaign, duration, SPAN, "duration_seconds"),
    PUBLIC_AS(Campaign, slice, SPAN, "slice_seconds"),
    PUBLIC(Campaign, until, TIME),
    PUBLIC(Campaign, attempt_count, INTEGER),
    PUBLIC(Campaign, retry_count, INTEGER),
    PUBLIC(Campaign, crash_count, INTEGER),
    PUBLIC(Campaign, unsaved_reports, INTEGER),
    PUBLIC_AS(Campaign, run_time, SPAN, "run_seconds"),
    PUBLIC_AS(Campaign, cpu_time, SPAN, "cpu_seconds"),
    PUBLIC_AS(Campaign, memory_used, INTEGER, "memory_bytes"),
    PUBLIC_AS(Campaign, peak_memory, INTEGER, "peak_memory_bytes"),
    PUBLIC(Campaign, executions, INTEGER),
    PUBLIC(Campaign, exec_per_second, REAL),
    PUBLIC(Campaign, coverage_edges, INTEGER),
    ENUM(Campaign, edges_caveat, "edges_caveat", edges_caveat_names),
    PUBLIC(Campaign, features, INTEGER),
    PUBLIC(Campaign, corpus_inputs, INTEGER),
    PUBLIC(Campaign, corpus_bytes, INTEGER),
    PUBLIC(Campaign, peak_rss_bytes, INTEGER),
    PUBLIC(Campaign, last_status_at, TIME),
    PUBLIC(Campaign, last_find_at, TIME),
    PUBLIC(Campaign, coverage_variant, TEXT),
    PUBLIC(Campaign, loaded_modules, JSON),
    PUBLIC(Campaign, module_shares, JSON),
    PUBLIC(Campaign, module_problem, TEXT),
    PUBLIC(Campaign, surveyed_at, TIME),
    PRIVATE(Campaign, survey_stamp, TEXT),
    PRIVATE(Campaign, survey_run_time, SPAN),
    ENUM(Campaign, request, NULL, request_names),
    PRIVATE(Campaign, requested_by, TEXT),
    PRIVATE(Campaign, supervised, BOOL),
    PRIVATE(Campaign, overrides, TEXT),
    PRIVATE(Campaign, command, TEXT),
    PRIVATE(Campaign, claimed, BOOL),
    PRIVATE(Campaign, held, BOOL),
    PRIVATE(Campaign, reserved, BOOL),
    PRIVATE(Campaign, ticket, INTEGER),
    PRIVATE(Campaign, share, INTEGER),
    PRIVATE(Campaign, turns, INTEGER),
    PRIVATE(Campaign, turn_time, SPAN),
    PRIVATE(Campaign, admitted_share, INTEGER),
    PRIVATE(Campaign, weight, REAL),
    PUBLIC_AS(Campaign, portion, REAL, "cpu_share"),
    PUBLIC(Campaign, yield, REAL),
    ENUM(Campaign, trend, "yield_trend", trend_names),
    PUBLIC_AS(Campaign, dying_on, INTEGER, "dying_on_bug"),
    PUBLIC(Campaign, variant_problem, TEXT),
    PRIVATE(Campaign, build_age, SPAN),
    PUBLIC(Campaign, measured_at, TIME),
    PUBLIC(Campaign, measured_edges, INTEGER),
    PUBLIC(Campaign, total_edges, INTEGER),
    PUBLIC(Campaign, unseen_counters, INTEGER),
    PUBLIC(Campaign, measured_functions, INTEGER),
    PUBLIC(Campaign, total_functions, INTEGER),
    PRIVATE(Campaign, reach_known, BOOL),
    PRIVATE(Campaign, mirrored, INTEGER),
    { 0 },
};

#define SELECT_CAMPAIGNS                                                                                     \
    "SELECT *, iif(state IN ('restarting', 'starting'), (SELECT change.state FROM change"                    \
    " WHERE campaign_id = campaign.id AND change.state NOT IN ('restarting', 'starting')"                    \
    " ORDER BY change.id DESC LIMIT 1), NULL) AS starts_from FROM campaign"

const RowType campaign_row_type = { sizeof(Campaign), columns };

DEFINE_LIST_DONE(campaign, CampaignList, &campaign_row_type)

void campaign_done(Campaign *campaign) {
    row_done(&campaign_row_type, campaign);
}

static int set_settings(Db *db, int64_t id, const char *runner, const Settings *settings) {
    return db_run(
        db,
        "UPDATE campaign SET runner = ?2, millicores = ?3, memory = ?4, priority = ?5, retries = ?6,"
        " keep_going = ?7, duration = ?8, slice = nullif(?9, 0) WHERE id = ?1",
        INT(id), TEXT(runner), INT(settings->millicores), INT(settings->memory), INT(settings->priority),
        INT(settings->retries), INT(settings->keep_going), INT(settings->duration), INT(settings->slice));
}

static int insert(Db *db, const NewCampaign *wanted, int64_t *ret_id) {
    AUTO_FREE char *overrides = campaign_format_overrides(wanted->overrides);
    AUTO_FREE char *command = campaign_format_command(wanted->command);
    int r =
        db_run(db,
               "INSERT INTO campaign (target, instance, supervised, overrides, until, started_by, created_at,"
               " changed_at, state, runner, millicores, memory, priority, retries, keep_going, command)"
               " SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?7, 'queued', '', 0, 0, 0, 0, 0, ?8"
               " WHERE NOT EXISTS (SELECT 1 FROM campaign WHERE instance = ?2 AND ended_at IS NULL)",
               TEXT(wanted->target), TEXT(wanted->instance), INT(wanted->supervised), TEXT(overrides),
               INT(wanted->until), TEXT(wanted->actor), INT(time_now()), TEXT(command));
    if (r < 0)
        return r;
    if (!db_changed(db))
        return error_set(&db->error, -EEXIST, "%s already has a live campaign", wanted->instance);

    *ret_id = sqlite3_last_insert_rowid(db->handle);
    r = set_settings(db, *ret_id, wanted->runner, wanted->settings);
    if (r == 0)
        r = tally_start(db, wanted->target);
    return r < 0 ? r : change_record_creation(db, *ret_id, wanted->actor);
}

int campaign_create(Db *db, const NewCampaign *wanted, int64_t *ret_id) {
    const int r = db_begin(db, TRANSACTION_DURABLE);
    return db_end(db, r < 0 ? r : insert(db, wanted, ret_id));
}

int campaign_get(Db *db, int64_t id, Campaign *campaign) {
    const int r = db_row(db, &campaign_row_type, campaign, SELECT_CAMPAIGNS " WHERE id = ?1", INT(id));
    return r == -ENOENT ? error_set(&db->error, r, "there is no campaign %" PRId64, id) : r;
}

int campaign_get_command(Db *db, int64_t id, Campaign *campaign) {
    return db_row(db, &campaign_row_type, campaign, "SELECT command, overrides FROM campaign WHERE id = ?1",
                  INT(id));
}

int campaign_exists(Db *db, int64_t id) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    return campaign_get(db, id, &campaign);
}

int campaign_get_by_instance(Db *db, const char *instance, Campaign *campaign) {
    const int r = db_row(db, &campaign_row_type, campaign,
                         SELECT_CAMPAIGNS " WHERE instance = ?1 ORDER BY id DESC LIMIT 1", TEXT(instance));
    return r == -ENOENT ? error_set(&db->error, r, "%s has had no campaign", instance) : r;
}

static int no_campaign_of(Db *db, const char *target) {
    CLEANUP(tally_list_done) TallyList tallies = { 0 };
    CLEANUP(strv_done) Strv known = { 0 };

    (void) tally_list(db, &tallies);
    LIST_FOREACH (tally, &tallies)
        if (streq(tally->name, TALLY_FAILED) && !streq(tally->target, target))
            strv_add(&known, tally->target);
    const char *nearest = text_nearest(target, &known);
    if (!nearest)
        return error_set(&db->error, -ENOENT, "'%s' has had no campaign", target);
    return error_set(&db->error, -ENOENT, "'%s' has had no campaign; the nearest that has is '%s'", target,
                     nearest);
}

int campaign_get_by_target(Db *db, const char *target, Campaign *campaign) {
    const int r = db_row(db, &campaign_row_type, campaign,
                         SELECT_CAMPAIGNS " WHERE id = ifnull("
                                          " (SELECT max(id) FROM campaign INDEXED BY campaign_live"
                                          "  WHERE ended_at IS NULL AND target = ?1),"
                                          " (SELECT max(id) FROM campaign WHERE target = ?1))",
                         TEXT(target));
    return r == -ENOENT ? no_campaign_of(db, target) : r;
}

int campaign_get_by_word(Db *db, const char *word, Campaign *campaign) {
    int64_t id;
    if (parse_integer(word, 0, INT64_MAX, &id) == 0)
        return campaign_get(db, id, campaign);
    return strchr(word, ':') ? campaign_get_by_instance(db, word, campaign)
                             : campaign_get_by_target(db, word, campaign);
}

#define PAGE " id < ?4 ORDER BY id DESC LIMIT ifnull(?3, -1)"

int campaign_list_before(Db *db, const CampaignFilter *filter, int64_t before, CampaignList *list) {
    /* One statement for each index. Most campaigns are completed, so that state narrows nothing. */
    const char *sql = SELECT_CAMPAIGNS " WHERE" PAGE;
    if (filter->target && (!filter->state || streq(filter->state, state_names[STATE_COMPLETED])))
        sql = SELECT_CAMPAIGNS " WHERE target = ?1 AND +state = ifnull(?2, state) AND" PAGE;
    else if (filter->state)
        sql = SELECT_CAMPAIGNS " WHERE state = ?2 AND +target = ifnull(?1, target) AND" PAGE;
    return db_rows(db, &campaign_row_type, list, sql, TEXT(filter->target), TEXT(filter->state),
                   INT(filter->limit), BEFORE(before));
}

int campaign_list(Db *db, const CampaignFilter *filter, CampaignList *list) {
    return campaign_list_before(db, filter, ABSENT, list);
}

int campaign_count_ended(Db *db, int64_t *ret_completed, int64_t *ret_failed) {
    /* Most are completed, and SQLite counts a whole table much faster than a large part of it. */
    const int r = db_integer(db, ret_completed,
                             "SELECT (SELECT count(*) FROM campaign)"
                             " - (SELECT count(*) FROM campaign WHERE state < 'completed')"
                             " - (SELECT count(*) FROM campaign WHERE state > 'completed')");
    return r ?: db_integer(db, ret_failed, "SELECT count(*) FROM campaign WHERE state = 'failed'");
}

int campaign_list_live(Db *db, CampaignList *list) {
    return db_rows(db, &campaign_row_type, list,
                   SELECT_CAMPAIGNS " INDEXED BY campaign_live WHERE ended_at IS NULL ORDER BY id");
}

int campaign_list_current(Db *db, CampaignList *list) {
    return db_rows(
        db, &campaign_row_type, list,
        "WITH live AS (SELECT id, target FROM campaign INDEXED BY campaign_live WHERE ended_at IS NULL),"
        " idle AS (SELECT target FROM tally EXCEPT SELECT target FROM live)"
        " " SELECT_CAMPAIGNS " WHERE id IN (SELECT id FROM live UNION ALL"
        "  SELECT (SELECT max(id) FROM campaign WHERE target = idle.target) FROM idle)"
        " ORDER BY +target, id");
}

int campaign_list_surveyed(Db *db, const char *target, int64_t limit, CampaignList *list) {
    return db_rows(db, &campaign_row_type, list,
                   SELECT_CAMPAIGNS " WHERE target = ?1 AND module_shares IS NOT NULL"
                                    " ORDER BY surveyed_at DESC LIMIT ?2",
                   TEXT(target), INT(limit));
}

int campaign_list_prunable(Db *db, int64_t before, int64_t limit, CampaignList *list) {
    return db_rows(db, &campaign_row_type, list,
                   SELECT_CAMPAIGNS " WHERE NOT pruned AND ended_at < ?1 LIMIT ?2", INT(MAX(before, 0)),
                   INT(limit));
}

int campaign_set_pruned(Db *db, int64_t id) {
    return db_run(db, "UPDATE campaign SET pruned = 1 WHERE id = ?1", INT(id));
}

int campaign_claim(Db *db, int64_t id, const char *runner, const Settings *settings) {
    int r = db_begin(db, TRANSACTION_LIGHT);
    if (r == 0)
        r = set_settings(db, id, runner, settings);
    if (r == 0)
        r = db_run(
            db, "UPDATE campaign SET claimed = 1, held = 0, waiting = iif(held, NULL, waiting) WHERE id = ?1",
            INT(id));
    db_ring(db, BUDGET_BELL);
    return db_end(db, r);
}

int campaign_set_overrides(Db *db, int64_t id, const Settings *overrides) {
    AUTO_FREE char *text = campaign_format_overrides(overrides);
    return db_run(db, "UPDATE campaign SET overrides = ?2 WHERE id = ?1", INT(id), TEXT(text));
}

int campaign_hold(Db *db, int64_t id, const char *why) {
    return db_run(db, "UPDATE campaign SET claimed = 1, held = 1, waiting = ?2 WHERE id = ?1", INT(id),
                  TEXT(why));
}

int campaign_set_enforced(Db *db, int64_t id, bool enforced) {
    return db_run(db, "UPDATE campaign SET enforced = ?2 WHERE id = ?1 AND enforced != ?2", INT(id),
                  INT(enforced));
}

int campaign_set_mirrored(Db *db, int64_t id, int64_t crash_id) {
    return db_run(db, "UPDATE campaign SET mirrored = ?2 WHERE id = ?1", INT(id), INT(crash_id));
}

int campaign_set_outlook(Db *db, int64_t id, const Outlook *outlook) {
    int r = db_begin(db, TRANSACTION_LIGHT);
    if (r == 0)
        r = db_run(db,
                   "UPDATE campaign SET (trend, yield, build_age, dying_on, variant_problem)"
                   " = (nullif(?2, ''), ?3, ?4, ?5, ?6) WHERE id = ?1"
                   " AND (trend, yield, build_age, dying_on, variant_problem)"
                   " IS NOT (nullif(?2, ''), ?3, ?4, ?5, ?6)",
                   INT(id), TEXT(trend_names[outlook->trend]), REAL(outlook->yield), INT(outlook->build_age),
                   INT(outlook->dying_on), TEXT(outlook->variant_problem));
    if (r == 0 && db_changed(db))
        db_ring(db, BUDGET_BELL);
    return db_end(db, r);
}

int campaign_set_portion(Db *db, int64_t id, double portion) {
    return db_run(db, "UPDATE campaign SET portion = ?2 WHERE id = ?1", INT(id), REAL(portion));
}

int campaign_set_waiting(Db *db, int64_t id, const char *why) {
    db_ring_campaign(db, id);
    return db_run(db, "UPDATE campaign SET waiting = ?2 WHERE id = ?1", INT(id), TEXT(why));
}

int campaign_request(Db *db, int64_t id, Request request, const char *actor) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    int r = db_begin(db, TRANSACTION_DURABLE);
    if (r == 0)
        r = campaign_get(db, id, &campaign);

    const bool withdraws = request == REQUEST_NONE && campaign.request == REQUEST_PAUSE;
    if (r == 0 && !request_is_met(request, campaign.state) && (request > campaign.request || withdraws)) {
        r = db_run(db, "UPDATE campaign SET request = nullif(?2, ''), requested_by = ?3 WHERE id = ?1",
                   INT(id), TEXT(request_names[request]), TEXT(actor));
        db_ring_campaign(db, id);
    }
    return db_end(db, r);
}

int campaign_set_status(Db *db, int64_t id, const CampaignStatus *status) {
    const int r =
        db_run(db,
               "UPDATE campaign SET peak_rss_bytes = ?2 WHERE id = ?1 AND ?2 > ifnull(peak_rss_bytes, -1)",
               INT(id), INT(status->peak_rss_bytes))
            ?: db_run(
                   db,
                   "UPDATE campaign SET executions = ifnull(?3, executions),"
                   " exec_per_second = ifnull(?4, exec_per_second),"
                   " coverage_edges = CASE WHEN ?9 THEN NULL WHEN ?5 THEN ?5 ELSE ifnull(coverage_edges, ?5) END,"
                   " edges_caveat = CASE WHEN ?9 THEN 'uncounted' WHEN ?5 THEN NULL"
                   "  WHEN ?5 = 0 AND coverage_edges IS NULL THEN NULL ELSE edges_caveat END,"
                   " coverage_variant = iif(?5 OR ?9 OR coverage_edges IS NULL, ?11, coverage_variant),"
                   " features = iif(?6, ?6, ifnull(features, ?6)),"
                   " corpus_inputs = ifnull(?7, corpus_inputs), corpus_bytes = ifnull(?8, corpus_bytes),"
                   " last_find_at = ifnull(?10, last_find_at), last_status_at = ?2"
                   /* Statuses are ordered by their executions. The clock may jump, so it only breaks a tie.
                    */
                   " WHERE id = ?1 AND (ifnull(?3, -1) > ifnull(executions, -1) OR"
                   "  (ifnull(?3, executions) IS executions AND ?2 > ifnull(last_status_at, -1)))",
                   INT(id), INT(status->time), INT(status->executions), REAL(status->exec_per_second),
                   INT(status->coverage_edges), INT(status->features), INT(status->corpus_inputs),
                   INT(status->corpus_bytes), INT(status->edges_uncounted), INT(status->last_find_at),
                   TEXT(status->coverage_variant));
    return r < 0 ? r : db_changed(db);
}
