#include "db/change.h"

#include <inttypes.h>

#include "db/notice.h"
#include "db/query.h"
#include "db/standing.h"
#include "db/tally.h"
#include "event/event.h"

static const Column columns[] = {
    PRIVATE(Change, id, INTEGER),
    PRIVATE(Change, campaign_id, INTEGER),
    PRIVATE(Change, target, TEXT),
    PRIVATE(Change, time, TIME),
    ENUM(Change, state, "state", state_names),
    ENUM(Change, reason, "reason", reason_names),
    PUBLIC(Change, actor, TEXT),
    { 0 },
};

static const RowType type = { sizeof(Change), columns };

DEFINE_LIST_DONE(change, ChangeList, &type)

json_t *change_to_event(const Change *change) {
    json_t *event =
        event_new("campaign", change->time, &(EventOrigin){ change->target, change->campaign_id, ABSENT });
    (void) json_object_update_new(event, row_to_json(&type, change));
    return event;
}

/* The ids of changes only rise, so they serve as the scheduler's tickets. */
static int record(Db *db, int64_t id, const Move *move, int64_t now, int64_t *ret_ticket) {
    db_ring(db, BUDGET_BELL);
    db_ring_campaign(db, id);
    return db_integer(db, ret_ticket,
                      "INSERT INTO change (campaign_id, time, state, reason, actor)"
                      " VALUES (?1, ?2, ?3, nullif(?4, ''), ?5) RETURNING id",
                      INT(id), INT(now), TEXT(state_names[move->to]), TEXT(reason_names[move->reason]),
                      TEXT(move->actor));
}

int change_record_creation(Db *db, int64_t id, const char *actor) {
    CLEANUP(standing_list_done) StandingList live = { 0 };
    Standing standing = { 0 };
    int64_t ticket = ABSENT;

    int r = record(db, id, &(Move){ .to = STATE_QUEUED, .actor = actor }, time_now(), &ticket);
    if (r == 0)
        r = standing_get(db, id, &standing);
    if (r == 0)
        r = standing_list_live(db, &live);
    if (r < 0)
        return r;
    standing = standing_after_creation(standing, ticket, live.items, live.count);
    return standing_store(db, &standing);
}

static int update_standing(Db *db, const Campaign *campaign, State to, int64_t ticket) {
    CLEANUP(standing_list_done) StandingList live = { 0 };

    const int r = standing_list_live(db, &live);
    if (r < 0)
        return r;
    const Standing standing =
        standing_after_move(campaign_standing(campaign), to, ticket, live.items, live.count);
    return standing_store(db, &standing);
}

static int update_campaign(Db *db, const Campaign *campaign, const Move *move, int64_t now) {
    return db_run(
        db,
        "UPDATE campaign SET state = ?2, changed_at = ?3, detail = ?4, waiting = NULL, held = 0,"
        " started_at = ifnull(started_at, iif(?2 = 'running', ?3, NULL)),"
        " ended_at = iif(?5, ?3, NULL), exit_reason = iif(?5, ?6, NULL), stopped_by = iif(?5, ?7, NULL),"
        " request = iif(?8, NULL, request), retry_count = retry_count + ?9,"
        " portion = iif(?5, NULL, portion), memory_used = iif(?2 = 'running', memory_used, NULL) WHERE id = ?1",
        INT(campaign->id), TEXT(state_names[move->to]), INT(now), TEXT(move->detail),
        INT(state_is_final(move->to)), TEXT(reason_names[move->reason]), TEXT(move->actor),
        INT(request_is_met(campaign->request, move->to)), INT(move->spends_retry));
}

static int announce_failure(Db *db, const Campaign *campaign, const Move *move, int64_t now) {
    AUTO_JSON json_t *event =
        change_to_event(&(Change){ 0, campaign->id, campaign->target, now, move->to, move->reason, NULL });
    json_put_text(event, "detail", move->detail);
    return notice_add(db, event);
}

static int apply(Db *db, int64_t id, const Move *move) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    const int64_t now = time_now();
    int64_t ticket = ABSENT;

    int r = campaign_get(db, id, &campaign);
    if (r < 0)
        return r;
    const State from = campaign.state;
    if (!state_may_move(from, move->to))
        return error_set(&db->error, -EPERM, "campaign %" PRId64 " is %s, and cannot become %s", id,
                         state_names[from], state_names[move->to]);

    r = update_campaign(db, &campaign, move, now);
    if (r == 0)
        r = record(db, id, move, now, &ticket);
    if (r == 0)
        r = update_standing(db, &campaign, move->to, ticket);
    if (r == 0 && from == STATE_CRASHED && !state_is_final(move->to))
        r = tally_add(db, campaign.target, TALLY_RESTARTS, now);
    if (r == 0 && move->to == STATE_FAILED)
        r = tally_add(db, campaign.target, TALLY_FAILED, now) ?: announce_failure(db, &campaign, move, now);
    return r;
}

int campaign_move(Db *db, int64_t id, const Move *move) {
    const int r = db_begin(db, TRANSACTION_DURABLE);
    return db_end(db, r < 0 ? r : apply(db, id, move));
}

#define SELECT_CHANGES                                                                                       \
    "SELECT change.*, target FROM change JOIN campaign ON campaign.id = campaign_id WHERE campaign_id = ?1"

int change_list_latest(Db *db, int64_t campaign_id, int64_t limit, ChangeList *list) {
    return db_rows(db, &type, list,
                   "SELECT * FROM (" SELECT_CHANGES
                   " ORDER BY change.id DESC LIMIT ifnull(?2, -1)) ORDER BY id",
                   INT(campaign_id), INT(limit));
}

int change_find_before_latest(Db *db, int64_t campaign_id, int64_t count, int64_t *ret_id) {
    return db_integer(db, ret_id,
                      "SELECT id FROM change WHERE campaign_id = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?2",
                      INT(campaign_id), INT(count));
}

int change_list_after(Db *db, int64_t campaign_id, int64_t after, int64_t limit, ChangeList *list) {
    return db_rows(db, &type, list,
                   SELECT_CHANGES " AND change.id > ifnull(?2, 0) ORDER BY change.id LIMIT ?3",
                   INT(campaign_id), INT(after), INT(limit));
}

int change_prune(Db *db, int64_t campaign_id, int64_t latest) {
    return db_run(
        db,
        "DELETE FROM change WHERE campaign_id = ?1"
        " AND id > (SELECT id FROM change WHERE campaign_id = ?1 ORDER BY id LIMIT 1 OFFSET 9)"
        " AND id < (SELECT id FROM change WHERE campaign_id = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?2 - 1)",
        INT(campaign_id), INT(latest));
}
