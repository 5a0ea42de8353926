#include "control/batch.h"

#include "base/text.h"
#include "budget/budget.h"
#include "db/standing.h"
#include "state/layout.h"

static bool is_wanted(const Batch *batch, const CampaignList *live, const Target *target) {
    LIST_FOREACH (campaign, live)
        if ((batch->all || batch->unless_live) && streq(campaign->target, target->name))
            return false;
    return true;
}

static bool all_fit(const Config *config, const Batch *batch, const CampaignList *live) {
    Resources wanted = budget_load(live).wanted;

    LIST_FOREACH (target, batch->targets) {
        budget_apply_overrides(config, batch->overrides, &target->settings);
        if (is_wanted(batch, live, target) && !target->problem)
            wanted =
                resources_plus(wanted, (Resources){ target->settings.millicores, target->settings.memory });
    }
    return resources_fit(wanted, budget_of(config));
}

static int queue_one(const Control *control, Batch *batch, Target *target, bool crowded) {
    BatchEntry *entry = &batch->entries[target - batch->targets->items];
    Settings overrides = *batch->overrides;
    Error error;

    if (batch->all && overrides.keep_going == ABSENT)
        overrides.keep_going = true;
    const bool needs_turns = crowded && target->settings.slice == ABSENT;
    if (needs_turns && control->config->budget_policy == POLICY_YIELD)
        batch->turns_by_yield = true;
    else if (needs_turns) {
        overrides.slice = DEFAULT_SLICE;
        batch->sliced = true;
    }
    const int r = target->problem ? error_set(&error, -EINVAL, "%s", target->problem)
                                  : control_queue(control, target,
                                                  &(QueueOptions){ &overrides, batch->until, NULL, NULL },
                                                  &entry->id, &error);
    if (r == -EINVAL || r == -E2BIG)
        entry->refusal = xstrdup(error.message);
    return entry->refusal ? 0 : r;
}

/* A campaign without a slice keeps its reservation until it ends. Returns whether such campaigns leave
 * too little room for one of the batch ever to run. */
static bool would_starve(const Config *config, const Batch *batch, const CampaignList *live) {
    Resources kept = { 0 };
    bool starves = false;

    LIST_FOREACH (campaign, live)
        if (campaign->slice == ABSENT)
            kept = resources_plus(kept, (Resources){ campaign->millicores, campaign->memory });
    LIST_FOREACH (target, batch->targets) {
        const Resources needs = { target->settings.millicores, target->settings.memory },
                        budget = budget_of(config);
        starves |= is_wanted(batch, live, target) && !target->problem && resources_fit(needs, budget) &&
                   !resources_fit(resources_plus(kept, needs), budget);
    }
    return starves;
}

/* Starts the units of live campaigns that have none, as after a boot with a broken configuration. */
static void start_missing_units(const Control *control, const CampaignList *live) {
    Error ignored;
    LIST_FOREACH (campaign, live) {
        AUTO_FREE char *unit = instance_unit(campaign->instance);
        if (campaign->supervised && !control_has_launcher(control, campaign) &&
            !manager_is_active(control->manager, unit))
            (void) manager_start(control->manager, unit, &ignored);
    }
}

/* In one transaction, so that budgetd sees them all before it chooses. */
int batch_queue(const Control *control, Batch *batch) {
    CLEANUP(campaign_list_done) CampaignList live = { 0 };
    const int64_t slice = batch->overrides->slice;

    batch->entries = xcalloc(batch->targets->count + 1, sizeof *batch->entries);
    int r = db_begin(control->db, TRANSACTION_DURABLE) ?: campaign_list_live(control->db, &live);
    const bool crowded = r == 0 && batch->all && !all_fit(control->config, batch, &live);
    LIST_FOREACH (target, batch->targets)
        if (r == 0 && is_wanted(batch, &live, target))
            r = queue_one(control, batch, target, crowded);
    /* Under the other policy, every campaign takes turns of its launcher's choosing. */
    const bool needs_turns = crowded && slice != 0 && control->config->budget_policy == POLICY_EQUAL &&
                             would_starve(control->config, batch, &live);
    LIST_FOREACH (campaign, &live)
        if (r == 0 && needs_turns && campaign->slice == ABSENT)
            r = campaign_give_slice(control->db, campaign->id, slice != ABSENT ? slice : DEFAULT_SLICE);
    r = db_end(control->db, r);
    start_missing_units(control, &live);
    return r;
}

void batch_done(Batch *batch) {
    for (size_t i = 0; batch->entries && i < batch->targets->count; i++)
        free(batch->entries[i].refusal);
    free(batch->entries);
}
