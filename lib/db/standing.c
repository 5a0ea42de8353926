#include "db/standing.h"

#include "db/query.h"

static const Column columns[] = {
    PRIVATE(Standing, id, INTEGER),
    ENUM(Standing, state, NULL, state_names),
    ENUM(Standing, request, NULL, request_names),
    PRIVATE(Standing, held, BOOL),
    PRIVATE(Standing, millicores, MILLI),
    PRIVATE(Standing, memory, INTEGER),
    PRIVATE(Standing, priority, INTEGER),
    PRIVATE(Standing, slice, SPAN),
    PRIVATE(Standing, reserved, BOOL),
    PRIVATE(Standing, ticket, INTEGER),
    PRIVATE(Standing, share, INTEGER),
    PRIVATE(Standing, turns, INTEGER),
    PRIVATE(Standing, turn_time, SPAN),
    PRIVATE(Standing, admitted_share, INTEGER),
    PRIVATE(Standing, weight, REAL),
    { 0 },
};

static const RowType type = { sizeof(Standing), columns };

#define SELECT_STANDINGS                                                                                     \
    "SELECT id, state, request, held, millicores, memory, priority, slice,"                                  \
    " reserved, ticket, share, turns, turn_time, admitted_share, weight FROM campaign"

DEFINE_LIST_DONE(standing, StandingList, &type)

Standing campaign_standing(const Campaign *campaign) {
    return (Standing){
        .id = campaign->id,
        .state = campaign->state,
        .request = campaign->request,
        .held = campaign->held,
        .millicores = campaign->millicores,
        .memory = campaign->memory,
        .priority = campaign->priority,
        .slice = campaign->slice,
        .reserved = campaign->reserved,
        .ticket = campaign->ticket,
        .share = campaign->share,
        .turns = campaign->turns,
        .turn_time = campaign->turn_time,
        .admitted_share = campaign->admitted_share,
        .weight = campaign->weight,
    };
}

int standing_get(Db *db, int64_t id, Standing *ret_standing) {
    return db_row(db, &type, ret_standing, SELECT_STANDINGS " WHERE id = ?1", INT(id));
}

int standing_list_live(Db *db, StandingList *list) {
    return db_rows(db, &type, list, SELECT_STANDINGS " INDEXED BY campaign_live WHERE ended_at IS NULL");
}

int standing_store(Db *db, const Standing *standing) {
    return db_run(db,
                  "UPDATE campaign SET (reserved, ticket, share, turns, turn_time, admitted_share, weight)"
                  " = (?2, ?3, ?4, ?5, ?6, ?7, ?8) WHERE id = ?1",
                  INT(standing->id), INT(standing->reserved), INT(standing->ticket), SIGNED(standing->share),
                  INT(standing->turns), INT(standing->turn_time), SIGNED(standing->admitted_share),
                  REAL(standing->weight));
}

static int account(Db *db, int64_t id, const CampaignUsage *usage) {
    Standing standing = { 0 };

    int r = standing_get(db, id, &standing);
    if (r < 0)
        return r;
    standing = standing_after_time(standing, usage->turn_time, usage->cpu_time);
    r = standing_store(db, &standing);
    if (r < 0)
        return r;
    return db_run(db,
                  "UPDATE campaign SET run_time = run_time + ?2,"
                  " cpu_time = coalesce(cpu_time + ?3, ?3, cpu_time), memory_used = ?4,"
                  " peak_memory = coalesce(max(peak_memory, ?4), ?4, peak_memory),"
                  " unsaved_reports = unsaved_reports + ?5 WHERE id = ?1",
                  INT(id), INT(usage->run_time), INT(usage->cpu_time), INT(usage->memory_used),
                  INT(usage->unsaved_reports));
}

int campaign_account(Db *db, int64_t id, const CampaignUsage *usage) {
    const int r = db_begin(db, TRANSACTION_LIGHT);
    return db_end(db, r < 0 ? r : account(db, id, usage));
}

static int give_slice(Db *db, int64_t id, int64_t slice) {
    Standing standing = { 0 };

    int r = db_run(db,
                   "UPDATE campaign SET slice = ?2, overrides = json_set(overrides, '$.slice', ?2)"
                   " WHERE id = ?1 AND json_extract(overrides, '$.slice') IS NULL",
                   INT(id), INT(slice));
    if (r < 0 || !db_changed(db))
        return r;
    r = standing_get(db, id, &standing);
    if (r < 0)
        return r;
    standing = standing_with_slice(standing, slice);
    db_ring_campaign(db, id);
    return standing_store(db, &standing);
}

int campaign_give_slice(Db *db, int64_t id, int64_t slice) {
    const int r = db_begin(db, TRANSACTION_DURABLE);
    return db_end(db, r < 0 ? r : give_slice(db, id, slice));
}
