#include "base/file.h"
#include "base/text.h"
#include "budgetd.h"
#include "docker/docker.h"
#include "state/layout.h"
#include "state/staging.h"
#include "target/runners.h"

static bool may_have_containers(const CampaignList *campaigns) {
    LIST_FOREACH (campaign, campaigns)
        if (runner_traits(runner_kind_of(campaign->runner))->leaves_containers)
            return true;
    return false;
}

/* Returns whether a container with that label may still be needed. The label is a campaign's id, or the name
 * of a replay's staging directory. */
static int is_needed(const Daemon *daemon, const char *label) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    int64_t id;

    if (startswith(label, "replay-"))
        return staging_is_in_use(daemon->config.state, label);
    if (parse_integer(label, 1, INT64_MAX, &id) < 0)
        return false;
    const int r = campaign_get(daemon->db, id, &campaign);
    if (r < 0)
        return r == -ENOENT ? false : r;
    /* Before a launcher claims a campaign, it may run a container to check the target's paths. */
    return !state_is_final(campaign.state) && (campaign.reserved || !campaign.claimed);
}

int sweep_leftovers(const Daemon *daemon) {
    CLEANUP(campaign_list_done) CampaignList current = { 0 };
    CLEANUP(strv_done) Strv pairs = { 0 };
    Error error;

    staging_sweep(daemon->config.state);
    int r = campaign_list_current(daemon->db, &current);
    /* A launcher cannot remove it while the state is closed. */
    LIST_FOREACH (campaign, &current) {
        AUTO_FREE char *tmp = layout_campaign(daemon->config.state, campaign->id, CAMPAIGN_TMP);
        if (state_is_final(campaign->state))
            (void) directory_remove(tmp);
    }
    if (r < 0 || !may_have_containers(&current) || docker_list(&daemon->config, &pairs, &error) < 0)
        return r;

    /* Each row is read after the list was made, so a container that starts meanwhile is never removed. */
    for (size_t i = 0; i + 1 < pairs.count; i += 2) {
        const char *container = pairs.items[i], *label = pairs.items[i + 1];
        r = is_needed(daemon, label);
        if (r < 0)
            return r;
        if (r > 0)
            continue;
        if (docker_remove(&daemon->config, container, &error) < 0)
            log_warning("%s", error.message);
        else
            log_info("removed the container %s, which belonged to no running campaign", container);
    }
    return 0;
}
