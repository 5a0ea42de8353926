/* What the routes that show and control campaigns share. */
#pragma once

#include "control/control.h"
#include "exchange.h"
#include "policy/actor.h"

static inline Control control_of(const Exchange *x, Manager *manager, const char *actor) {
    return (Control){ .choice = x->loaded->choice,
                      .config = &x->loaded->config,
                      .db = x->db,
                      .manager = manager,
                      .actor = actor };
}

/* view_campaign() or view_summary(). */
typedef int CampaignView(Db *db, const Campaign *campaign, json_t **ret_object);

/* Reads the campaign again, and replies with it. */
int reply_campaign(Exchange *x, unsigned status, int64_t id);

/* One page of the campaigns of a target and a state, each of which may be NULL. */
int reply_campaigns(Exchange *x, const char *target, const char *state, int64_t default_limit,
                    CampaignView *view);
