#include "base/text.h"
#include "budget/budget.h"
#include "budget/building.h"
#include "budgetd.h"
#include "db/change.h"
#include "db/standing.h"
#include "manager/manager.h"

/* For the commits that send every campaign back to the queue, when the disk fills between two looks. */
#define ROOM_TO_YIELD (8 * MIB)

typedef struct Room {
    Resources budget;
    Resources for_turns;
} Room;

/* Why a campaign waits. The text holds no figure that changes while the cause stays the same, since a row
 * is rewritten whenever its text differs. */
static char *explain(const Budgetd *budgetd, const Room *room, const Job *job, Verdict verdict) {
    const double cpus = (double) job->needs.millicores / 1000;
    const double all_cpus = (double) room->budget.millicores / 1000;
    const ShortText memory = format_size(job->needs.memory), all_memory = format_size(room->budget.memory);

    if (budgetd->disk_is_low)
        return xasprintf("waits for disk space: less than disk.reserve, %s, is free",
                         format_size(budgetd->daemon.config.disk_reserve).text);
    if (verdict == VERDICT_TOO_LARGE)
        return xasprintf("needs %g CPUs and %s, and the whole budget is now %g and %s", cpus, memory.text,
                         all_cpus, all_memory.text);
    if (verdict == VERDICT_NEXT)
        return xstrdup("is next: another campaign is making room");
    if (verdict == VERDICT_NO_CPUS && budgetd->building > 0)
        return xasprintf("waits for CPU: a build has %g of the budget's %g",
                         (double) budgetd->building / 1000, all_cpus);
    if (verdict == VERDICT_NO_MEMORY)
        return xasprintf("waits for memory: needs %s of a budget of %s", memory.text, all_memory.text);
    if (job->sliced && resources_fit(job->needs, room->for_turns))
        return xstrdup("waits for its turn");
    return xasprintf("waits for CPU: needs %g of a budget of %g CPUs%s", cpus, all_cpus,
                     job->sliced ? ", and those in its way take no turns" : "");
}

/* While the disk is low, every campaign yields and none is admitted, whatever its verdict. */
static int carry_out(const Budgetd *budgetd, const Room *room, const Campaign *campaign, const Job *job,
                     Verdict verdict, Mode mode) {
    Db *db = budgetd->daemon.db;

    if (job->state != JOB_WAITING) {
        if (job->state != JOB_HOLDING || (verdict != VERDICT_YIELD && !budgetd->disk_is_low))
            return 0;
        return mode == MODE_DRY_RUN ? 1 : campaign_request(db, job->id, REQUEST_YIELD, NULL);
    }
    if (verdict == VERDICT_ADMIT && !budgetd->disk_is_low)
        return mode == MODE_DRY_RUN ? 1 : campaign_move(db, job->id, &(Move){ .to = STATE_STARTING });

    AUTO_FREE char *why = explain(budgetd, room, job, verdict);
    if (campaign->waiting && streq(why, campaign->waiting))
        return 0;
    return mode == MODE_DRY_RUN ? 1 : campaign_set_waiting(db, job->id, why);
}

static int plan_and_carry_out(const Budgetd *budgetd, Resources budget, Mode mode) {
    CLEANUP(campaign_list_done) CampaignList live = { 0 };
    int r = weigh(&budgetd->daemon, budget, mode) ?: campaign_list_live(budgetd->daemon.db, &live);
    if (r != 0)
        return r;

    /* The campaigns' jobs come first, and then a build's. */
    AUTO_FREE Job *jobs = xcalloc(live.count + 1, sizeof *jobs);
    AUTO_FREE Verdict *verdicts = xcalloc(live.count + 1, sizeof *verdicts);
    AUTO_FREE const Campaign **campaigns = xcalloc(live.count + 1, sizeof(const Campaign *));
    size_t campaign_count = 0;

    LIST_FOREACH (campaign, &live) {
        const Standing standing = campaign_standing(campaign);
        if (standing_is_job(&standing)) {
            campaigns[campaign_count] = campaign;
            jobs[campaign_count++] = standing_to_job(&standing);
        }
    }
    size_t job_count = campaign_count;
    if (budgetd->building > 0)
        jobs[job_count++] = plan_build_job(budgetd->building);

    plan_make(budget, jobs, job_count, verdicts);
    const Room room = { budget, plan_room_for_turns(budget, jobs, job_count) };
    for (size_t i = 0; r == 0 && i < campaign_count; i++)
        r = carry_out(budgetd, &room, campaigns[i], &jobs[i], verdicts[i], mode);
    return r;
}

/* A shortage ends only when the free space is a tenth above the reserve. Stopping an engine frees some
 * space, and campaigns would otherwise start and stop in a loop. */
static void look_at_disk(Budgetd *budgetd) {
    const int64_t space = disk_free(budgetd->daemon.config.state),
                  reserve = budgetd->daemon.config.disk_reserve;
    const bool is_low = space != ABSENT && space - (budgetd->disk_is_low ? reserve / 10 : 0) < reserve;

    if (is_low && !budgetd->disk_is_low)
        log_warning("only %s is free in %s, less than disk.reserve; campaigns wait", format_size(space).text,
                    budgetd->daemon.config.state);
    budgetd->disk_is_low = is_low;
    if (!is_low && reserve > 0)
        db_reserve_room(budgetd->daemon.db, MIN(reserve, ROOM_TO_YIELD));
}

/* At shutdown each campaign goes back to the queue, and must stay there until the next boot. */
static bool host_is_going_down(const Budgetd *budgetd) {
    AUTO_MANAGER Manager *manager = NULL;
    Error ignored;
    return manager_open(budgetd->daemon.config.scope, &manager, &ignored) == 0 &&
           manager_is_shutting_down(manager);
}

int admit(Budgetd *budgetd) {
    const Resources budget = budgetd->budget;
    look_at_disk(budgetd);
    budgetd->building = building_millicores(budgetd->daemon.config.state);

    /* Usually there is nothing to do, so find that out without taking the write lock. */
    int r = plan_and_carry_out(budgetd, budget, MODE_DRY_RUN);
    if (r <= 0 || host_is_going_down(budgetd))
        return MIN(r, 0);
    r = db_begin(budgetd->daemon.db, TRANSACTION_LIGHT);
    return db_end(budgetd->daemon.db, r < 0 ? r : plan_and_carry_out(budgetd, budget, MODE_WRITE));
}
