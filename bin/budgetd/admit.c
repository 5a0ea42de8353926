#include "base/text.h"
#include "budget/budget.h"
#include "budget/building.h"
#include "budgetd.h"
#include "db/change.h"
#include "db/standing.h"
#include "manager/manager.h"
#include "metrics/exposition.h"

/* Nothing in it changes while the cause stays the same, or each plan would rewrite every row. */
static char *explain(const Keeper *keeper, const Campaign *campaign, Verdict verdict, Resources budget,
                     Resources turns) {
    const double cpus = (double) campaign->millicores / 1000, all_cpus = (double) budget.millicores / 1000;

    if (keeper->disk_is_low)
        return xasprintf("waits for disk space: less than disk.reserve, %s, is free",
                         format_size(keeper->daemon.config.disk_reserve).text);
    if (verdict == VERDICT_TOO_LARGE)
        return xasprintf("needs %g CPUs and %s, and the whole budget is now %g and %s", cpus,
                         format_size(campaign->memory).text, all_cpus, format_size(budget.memory).text);
    if (verdict == VERDICT_NEXT)
        return xstrdup("is next: another campaign is making room");
    if (verdict == VERDICT_NO_CPUS && keeper->building > 0)
        return xasprintf("waits for CPU: a build has %g of the budget's %g", (double) keeper->building / 1000,
                         all_cpus);
    if (verdict == VERDICT_NO_MEMORY)
        return xasprintf("waits for memory: needs %s of a budget of %s", format_size(campaign->memory).text,
                         format_size(budget.memory).text);
    const bool is_sliced = campaign->slice != ABSENT;
    if (is_sliced && resources_fit((Resources){ campaign->millicores, campaign->memory }, turns))
        return xstrdup("waits for its turn");
    return xasprintf("waits for CPU: needs %g of a budget of %g CPUs%s", cpus, all_cpus,
                     is_sliced ? ", and those in its way take no turns" : "");
}

/* Returns whether there is something to do; does it only if act. */
static int carry_out(Keeper *keeper, const Campaign *campaign, Verdict verdict, Resources budget,
                     Resources turns, bool act) {
    if (campaign->reserved) {
        const Standing standing = campaign_standing(campaign);
        const bool yields = standing_to_job(&standing).state == JOB_HOLDING &&
                            (verdict == VERDICT_YIELD || keeper->disk_is_low);
        return yields && act ? campaign_request(keeper->daemon.db, campaign->id, REQUEST_YIELD, NULL)
                             : yields;
    }
    if (verdict == VERDICT_ADMIT && !keeper->disk_is_low)
        return act ? campaign_move(keeper->daemon.db, campaign->id, &(Move){ .to = STATE_STARTING }) : true;

    AUTO_FREE char *why = explain(keeper, campaign, verdict, budget, turns);
    const bool differs = !campaign->waiting || !streq(why, campaign->waiting);
    return differs && act ? campaign_set_waiting(keeper->daemon.db, campaign->id, why) : differs;
}

static int plan_and_carry_out(Keeper *keeper, Resources budget, bool act) {
    CLEANUP(campaign_list_done) CampaignList live = { 0 };
    int r = campaign_list_live(keeper->daemon.db, &live);
    AUTO_FREE Job *jobs = xcalloc(live.count + 1, sizeof *jobs);
    AUTO_FREE Verdict *verdicts = xcalloc(live.count + 1, sizeof *verdicts);
    size_t count = 0;

    LIST_FOREACH (campaign, &live) {
        const Standing standing = campaign_standing(campaign);
        if (standing_is_job(&standing))
            jobs[count++] = standing_to_job(&standing);
    }
    if (keeper->building > 0)
        jobs[count++] = plan_build_job(keeper->building);
    plan_make(budget, jobs, count, verdicts);
    const Resources turns = plan_room_for_turns(budget, jobs, count);

    count = 0;
    LIST_FOREACH (campaign, &live) {
        const Standing standing = campaign_standing(campaign);
        if (r == 0 && standing_is_job(&standing))
            r = carry_out(keeper, campaign, verdicts[count++], budget, turns, act);
    }
    return r;
}

/* It takes a tenth more to end a shortage than to begin one, since stopping an engine frees some. */
static void look_at_disk(Keeper *keeper) {
    const int64_t space = disk_free(keeper->daemon.config.state),
                  reserve = keeper->daemon.config.disk_reserve;
    const bool is_low = space != ABSENT && space - (keeper->disk_is_low ? reserve / 10 : 0) < reserve;

    if (is_low && !keeper->disk_is_low)
        log_warning("only %s is free in %s, less than disk.reserve; campaigns wait", format_size(space).text,
                    keeper->daemon.config.state);
    keeper->disk_is_low = is_low;
}

/* Campaigns then come back to the queue, and are to stay there until the boot. */
static bool host_is_going_down(const Keeper *keeper) {
    AUTO_MANAGER Manager *manager = NULL;
    Error ignored;
    return manager_open(keeper->daemon.config.scope, &manager, &ignored) == 0 &&
           manager_is_shutting_down(manager);
}

int admit(Keeper *keeper) {
    const Resources budget = budget_of(&keeper->daemon.config);
    look_at_disk(keeper);
    keeper->building = building_millicores(keeper->daemon.config.state);

    /* Mostly there is nothing to do, which needs no lock. */
    int r = plan_and_carry_out(keeper, budget, false);
    if (r <= 0 || host_is_going_down(keeper))
        return MIN(r, 0);
    r = db_begin(keeper->daemon.db, TRANSACTION_LIGHT);
    return db_end(keeper->daemon.db, r < 0 ? r : plan_and_carry_out(keeper, budget, true));
}

static void add_gauge(Buffer *out, const char *name, const char *help, double value) {
    const MetricFamily family = { name, METRIC_GAUGE, help };
    metric_header(out, METRIC_PREFIX, &family);
    metric_sample(out, METRIC_PREFIX, &family, &(Buffer){ 0 }, value);
}

int admit_metrics(Keeper *keeper, Buffer *out) {
    CLEANUP(campaign_list_done) CampaignList live = { 0 };
    const Resources budget = budget_of(&keeper->daemon.config);
    const int64_t space = disk_free(keeper->daemon.config.state);

    const int r = campaign_list_live(keeper->daemon.db, &live);
    const Load load = budget_load(&live);
    add_gauge(out, "budget_cpus", "Cores that campaigns may use.", (double) budget.millicores / 1000);
    add_gauge(out, "budget_memory_bytes", "Memory that campaigns may use.", (double) budget.memory);
    add_gauge(out, "allocated_cpus", "Cores that campaigns have reserved.",
              (double) load.reserved.millicores / 1000);
    add_gauge(out, "allocated_memory_bytes", "Memory that campaigns have reserved.",
              (double) load.reserved.memory);
    add_gauge(out, "queue_length", "Campaigns that wait to be admitted.", (double) load.queued);
    add_gauge(out, "disk_reserve_bytes", "Free space below which campaigns wait.",
              (double) keeper->daemon.config.disk_reserve);
    if (space != ABSENT)
        add_gauge(out, "disk_free_bytes", "Free space in the state directory.", (double) space);
    return r;
}
