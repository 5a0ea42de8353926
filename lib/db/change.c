#include "db/change.h"

#include <inttypes.h>

#include "db/notice.h"
#include "db/query.h"
#include "db/tally.h"
#include "event/event.h"
#include "policy/plan.h"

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

/* A campaign's ticket is the id of the change that last queued or admitted it. */
static int record(Db *db, int64_t id, const Move *move, int64_t now, bool new_ticket) {
    const int r = db_run(db,
                         "INSERT INTO change (campaign_id, time, state, reason, actor)"
                         " VALUES (?1, ?2, ?3, nullif(?4, ''), ?5)",
                         INT(id), INT(now), TEXT(state_names[move->to]), TEXT(reason_names[move->reason]),
                         TEXT(move->actor));
    db_ring(db, BUDGET_BELL);
    db_ring_campaign(db, id);
    if (r < 0 || !new_ticket)
        return r;
    return db_run(db, "UPDATE campaign SET ticket = last_insert_rowid() WHERE id = ?1", INT(id));
}

/* One that joins the rotation has no claim on the time that the others had before it came. */
static int catch_up_share(Db *db, int64_t id) {
    return db_run(db,
                  "UPDATE campaign SET share = max(share, ifnull("
                  " (SELECT min(share + turn_time / 1000 * millicores / priority)"
                  "  FROM campaign INDEXED BY campaign_live"
                  "  WHERE ended_at IS NULL AND id != ?1 AND slice AND state != 'paused' AND NOT held), 0))"
                  " WHERE id = ?1",
                  INT(id));
}

int change_record_birth(Db *db, int64_t id, const char *actor) {
    const int r = record(db, id, &(Move){ .to = STATE_QUEUED, .actor = actor }, time_now(), true);
    return r < 0 ? r : catch_up_share(db, id);
}

static int update_campaign(Db *db, const Campaign *campaign, const Move *move, int64_t now) {
    const bool final = state_is_final(move->to);
    const bool reserved =
        move->to == STATE_STARTING || (campaign->reserved && move->to != STATE_QUEUED && !final);
    const bool ends_turn = campaign->reserved && !reserved;
    const int64_t cost = turn_cost(campaign->turn_time, campaign->millicores, campaign->priority);

    return db_run(
        db,
        "UPDATE campaign SET state = ?2, changed_at = ?3, detail = ?4, waiting = NULL, held = 0,"
        " started_at = ifnull(started_at, iif(?2 = 'running', ?3, NULL)),"
        " ended_at = iif(?5, ?3, NULL), exit_reason = iif(?5, ?6, NULL), stopped_by = iif(?5, ?7, NULL),"
        " request = iif(?8, NULL, request), retry_count = retry_count + ?9, reserved = ?10,"
        " turns = turns + ?11, share = share + ?11 * ?12, turn_time = iif(?11, 0, turn_time),"
        " memory_used = iif(?2 = 'running', memory_used, NULL) WHERE id = ?1",
        INT(campaign->id), TEXT(state_names[move->to]), INT(now), TEXT(move->detail), INT(final),
        TEXT(reason_names[move->reason]), TEXT(move->actor), INT(request_is_met(campaign->request, move->to)),
        INT(move->spends_retry), INT(reserved), INT(ends_turn), INT(cost));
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

    int r = campaign_get(db, id, &campaign);
    if (r < 0)
        return r;
    const State from = campaign.state;
    if (!state_may_move(from, move->to))
        return error_set(&db->error, -EPERM, "campaign %" PRId64 " is %s, and cannot become %s", id,
                         state_names[from], state_names[move->to]);

    r = update_campaign(db, &campaign, move, now);
    if (r == 0)
        r = record(db, id, move, now, from == STATE_QUEUED || move->to == STATE_QUEUED);
    if (r == 0 && from == STATE_PAUSED)
        r = catch_up_share(db, id);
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

int change_list_latest(Db *db, int64_t campaign_id, int64_t limit, ChangeList *list) {
    return db_rows(
        db, &type, list,
        "SELECT * FROM (SELECT change.*, target FROM change JOIN campaign ON campaign.id = campaign_id"
        " WHERE campaign_id = ?1 ORDER BY change.id DESC LIMIT ifnull(?2, -1)) ORDER BY id",
        INT(campaign_id), INT(limit));
}

int change_list(Db *db, int64_t campaign_id, ChangeList *list) {
    return change_list_latest(db, campaign_id, ABSENT, list);
}

int change_prune(Db *db, int64_t campaign_id) {
    return db_run(
        db,
        "DELETE FROM change WHERE campaign_id = ?1"
        " AND id > (SELECT id FROM change WHERE campaign_id = ?1 ORDER BY id LIMIT 1 OFFSET 9)"
        " AND id < (SELECT id FROM change WHERE campaign_id = ?1 ORDER BY id DESC LIMIT 1 OFFSET 9)",
        INT(campaign_id));
}
