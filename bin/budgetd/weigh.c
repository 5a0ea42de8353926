/* Gives the campaigns that take turns their portions of the budget, and the weights that bring those about.
 */
#include <math.h>

#include "budgetd.h"
#include "db/standing.h"

/* Returns whether the row would change. portion and weight are ABSENT where the policy has no say. */
static int store(Db *db, const Campaign *campaign, const StandingList *live, double portion, double weight,
                 Mode mode) {
    if (fabs(campaign->portion - portion) < 1e-9 && fabs(campaign->weight - weight) < 1e-9)
        return 0;
    if (mode == MODE_DRY_RUN)
        return 1;

    const Standing standing =
        standing_with_weight(campaign_standing(campaign), weight, live->items, live->count);
    return standing_store(db, &standing) ?: campaign_set_portion(db, campaign->id, portion);
}

static bool is_claimant(const Config *config, const Standing *standing) {
    return config->budget_policy == POLICY_YIELD && standing_is_taking_turns(standing);
}

/* Where memory runs out first, only so many of the cores are in use at a time. */
static int64_t usable_millicores(Resources free, Resources wanted) {
    const double fitting = wanted.memory > free.memory ? (double) free.memory / (double) wanted.memory : 1;
    return MAX(MIN(free.millicores, (int64_t) (fitting * (double) wanted.millicores)), 0);
}

static int weigh_all(const Daemon *daemon, Resources budget, const CampaignList *live, Mode mode) {
    AUTO_FREE Standing *standings = xcalloc(live->count + 1, sizeof *standings);
    AUTO_FREE Claimant *claimants = xcalloc(live->count + 1, sizeof *claimants);
    AUTO_FREE double *portions = xcalloc(live->count + 1, sizeof *portions);
    Resources free = budget, wanted = { 0 };
    double priorities = 0;
    size_t count = 0;

    for (size_t i = 0; i < live->count; i++) {
        const Campaign *campaign = &live->items[i];
        standings[i] = campaign_standing(campaign);
        if (is_claimant(&daemon->config, &standings[i])) {
            claimants[count++] = (Claimant){ campaign->priority, campaign->millicores, campaign->trend,
                                             campaign->yield, campaign->build_age };
            priorities += (double) campaign->priority;
            wanted = resources_plus(wanted, (Resources){ campaign->millicores, campaign->memory });
        } else if (campaign->reserved)
            free = (Resources){ free.millicores - campaign->millicores, free.memory - campaign->memory };
    }
    const int64_t room = usable_millicores(free, wanted);
    yield_divide(room, claimants, count, portions);

    const StandingList all = { standings, live->count };
    const double *next = portions;
    int r = 0;
    for (size_t i = 0; r == 0 && i < live->count; i++) {
        double of_budget = ABSENT, weight = ABSENT;
        if (is_claimant(&daemon->config, &standings[i])) {
            of_budget = *next * (double) room / (double) budget.millicores;
            /* On the scale of priorities, so that the policy can change while campaigns run. */
            weight = *next++ * priorities;
        }
        r = store(daemon->db, &live->items[i], &all, of_budget, weight, mode);
    }
    return r;
}

int weigh(const Daemon *daemon, Resources budget, Mode mode) {
    CLEANUP(campaign_list_done) CampaignList live = { 0 };
    return campaign_list_live(daemon->db, &live) ?: weigh_all(daemon, budget, &live, mode);
}
