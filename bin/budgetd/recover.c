#include <inttypes.h>

#include "base/text.h"
#include "budgetd.h"
#include "control/control.h"
#include "docker/docker.h"
#include "state/layout.h"
#include "state/staging.h"
#include "target/runners.h"

static void revive(Keeper *keeper, const Campaign *campaign, Manager **manager) {
    AUTO_FREE char *unit = instance_unit(campaign->instance);
    Error error;

    int r = *manager ? 0 : manager_open(keeper->daemon.config.scope, manager, &error);
    if (r < 0 || manager_is_shutting_down(*manager) || manager_is_active(*manager, unit) ||
        manager_has_job(*manager, unit))
        return;
    r = manager_start(*manager, unit, &error);
    if (r == 0)
        log_info("campaign %" PRId64 " is live but had no unit; started %s", campaign->id, unit);
    else if (r != -EBUSY)
        log_warning("%s", error.message);
}

int recover_campaigns(Keeper *keeper, bool at_once) {
    const Control control = { .choice = &keeper->daemon.choice,
                              .config = &keeper->daemon.config,
                              .db = keeper->daemon.db };
    CLEANUP(campaign_list_done) CampaignList live = { 0 };
    CLEANUP(strv_done) Strv before = keeper->unattended;
    AUTO_MANAGER Manager *manager = NULL;
    Error error;

    keeper->unattended = (Strv){ 0 };
    const int r = campaign_list_live(keeper->daemon.db, &live);
    LIST_FOREACH (campaign, &live) {
        if (control_is_attended(&control, campaign))
            continue;
        strv_add(&keeper->unattended, campaign->instance);
        if (!campaign->supervised && control_end_abandoned(&control, campaign, &error) < 0)
            log_warning("%s", error.message);
        else if (campaign->supervised && (at_once || strv_contains(&before, campaign->instance)))
            revive(keeper, campaign, &manager);
    }
    return r;
}

static bool may_have_containers(const CampaignList *campaigns) {
    LIST_FOREACH (campaign, campaigns)
        if (runner_traits(runner_kind_of(campaign->runner))->leaves_containers)
            return true;
    return false;
}

int recover_containers(Keeper *keeper) {
    CLEANUP(campaign_list_done) CampaignList current = { 0 };
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    CLEANUP(strv_done) Strv pairs = { 0 };
    Error error;

    staging_sweep(keeper->daemon.config.state);
    int r = campaign_list_current(keeper->daemon.db, &current);
    if (r < 0 || !may_have_containers(&current) || docker_list(&keeper->daemon.config, &pairs, &error) < 0)
        return r;

    /* The list is older than the rows, so a container that starts meanwhile is not on it. One that
     * is not claimed yet has only the container with which its paths are being checked. */
    for (size_t i = 0; i + 1 < pairs.count; i += 2) {
        int64_t id;
        if (startswith(pairs.items[i + 1], "replay-") &&
            staging_is_in_use(keeper->daemon.config.state, pairs.items[i + 1]))
            continue;
        r = parse_integer(pairs.items[i + 1], 1, INT64_MAX, &id) < 0
                ? -ENOENT
                : campaign_get(keeper->daemon.db, id, &campaign);
        if (r < 0 && r != -ENOENT)
            return r;
        if (r == 0 && !state_is_final(campaign.state) && (campaign.reserved || !campaign.claimed))
            continue;
        if (docker_remove(&keeper->daemon.config, pairs.items[i], &error) < 0)
            log_warning("%s", error.message);
        else
            log_info("removed the container %s, which belonged to no running campaign", pairs.items[i]);
    }
    return 0;
}
