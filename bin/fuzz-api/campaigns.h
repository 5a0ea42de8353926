/* What the routes that show and control campaigns share. */
#pragma once

#include "control/control.h"
#include "exchange.h"

/* Who is put on record. The token is shared, so it tells no more. */
#define ACTOR "api"

static inline Control control_of(const Exchange *x, Manager *manager, const char *actor) {
    return (Control){ .choice = x->edition->choice,
                      .config = &x->edition->config,
                      .db = x->db,
                      .manager = manager,
                      .actor = actor };
}

/* upstream_campaign() or upstream_summary(). */
typedef int CampaignView(Db *db, const Campaign *campaign, json_t **ret_object);

/* As it is now. */
int reply_campaign(Exchange *x, unsigned status, int64_t id);

/* One page of those of a target and a state, each of which may be NULL. */
int reply_campaigns(Exchange *x, const char *target, const char *state, int64_t default_limit,
                    CampaignView *view);
