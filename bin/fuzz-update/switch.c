/* Moving a target to a build that has passed its trial. */
#include "base/text.h"
#include "db/campaign.h"
#include "update.h"

/* In fork mode, an engine would otherwise never restart. */
void switch_restart_campaigns(const Update *update, const char *target) {
    CLEANUP(campaign_list_done) CampaignList live = { 0 };

    (void) campaign_list_live(update->db, &live);
    LIST_FOREACH (campaign, &live)
        if (streq(campaign->target, target) && campaign->supervised && campaign->request == REQUEST_NONE &&
            (campaign->state == STATE_RUNNING || campaign->state == STATE_STARTING))
            (void) campaign_request(update->db, campaign->id, REQUEST_YIELD, NULL);
}

void switch_finish(SourceWork *work, const char *target, bool is_new) {
    if (is_new)
        switch_restart_campaigns(work->update, target);
    if (work->no_cache)
        age_reset(work, target);
    keep_prune(work, target, false);
    report_success(work, target, is_new ? "built" : "current");
}

void switch_hold(SourceWork *work, const char *target) {
    HeldList *held = &work->update->held;
    const HeldBuild build = { .work = work,
                              .target = xstrdup(target),
                              .number = keep_candidate_number(work, target),
                              .no_cache = work->no_cache };

    held->items = xreallocarray(held->items, held->count + 1, sizeof build);
    held->items[held->count++] = build;
}

bool switch_is_held(const Update *update, const char *target) {
    LIST_FOREACH (held, &update->held)
        if (streq(held->target, target))
            return true;
    return false;
}

void switch_release(Update *update) {
    /* Nothing slow comes between these, so that a target's variants change at nearly the same time. */
    LIST_FOREACH (held, &update->held)
        held->is_accepted = !update->stopped && keep_accept(held->work, held->target) == 0;

    LIST_FOREACH (held, &update->held) {
        held->work->no_cache = held->no_cache;
        if (held->is_accepted)
            switch_finish(held->work, held->target, true);
        else {
            keep_reject(held->work, held->target, NULL);
            report_failure(held->work, &(Strv){ (char *[]){ held->target, NULL }, 1 });
        }
    }
    LIST_FOREACH (held, &update->held)
        free(held->target);
    free(update->held.items);
    update->held = (HeldList){ 0 };
}
