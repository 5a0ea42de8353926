#include <inttypes.h>

#include "base/text.h"
#include "budgetd.h"
#include "control/control.h"
#include "state/layout.h"

static void start_unit(Budgetd *budgetd, const Campaign *campaign, Manager **manager) {
    AUTO_FREE char *unit = instance_unit(campaign->instance);
    Error error;

    int r = *manager ? 0 : manager_open(budgetd->daemon.config.scope, manager, &error);
    if (r < 0 || manager_is_shutting_down(*manager) || manager_is_active(*manager, unit) ||
        manager_has_job(*manager, unit))
        return;
    r = manager_start(*manager, unit, &error);
    if (r == 0)
        log_info("campaign %" PRId64 " is live but had no unit; started %s", campaign->id, unit);
    else if (r != -EBUSY)
        log_warning("%s", error.message);
}

int recover_campaigns(Budgetd *budgetd, bool at_once) {
    const Control control = { .choice = &budgetd->daemon.choice,
                              .config = &budgetd->daemon.config,
                              .db = budgetd->daemon.db };
    CLEANUP(campaign_list_done) CampaignList live = { 0 };
    CLEANUP(strv_done) Strv before = budgetd->without_launcher;
    AUTO_MANAGER Manager *manager = NULL;
    Error error;

    budgetd->without_launcher = (Strv){ 0 };
    const int r = campaign_list_live(budgetd->daemon.db, &live);
    LIST_FOREACH (campaign, &live) {
        if (control_has_launcher(&control, campaign))
            continue;
        strv_add(&budgetd->without_launcher, campaign->instance);
        if (!campaign->supervised && control_end_abandoned(&control, campaign, &error) < 0)
            log_warning("%s", error.message);
        else if (campaign->supervised && (at_once || strv_contains(&before, campaign->instance)))
            start_unit(budgetd, campaign, &manager);
    }
    return r;
}
