#include <pwd.h>
#include <sys/stat.h>

#include "base/text.h"
#include "budget/budget.h"
#include "campaign/layout.h"
#include "verbs.h"

typedef struct Start {
    Call *call;
    TargetList targets;
    int64_t *ids; /* for each target; 0 where none was queued */
    int status;
} Start;

static void start_done(Start *start) {
    target_list_done(&start->targets);
    free(start->ids);
}

/* One target that cannot start does not keep the others from it. */
static void refuse(Start *start, int r, const char *message) {
    const bool is_setup = !db_error_is_passing(r) && r != -EACCES;
    start->status = cli_fail(is_setup ? EXIT_CONFIG : EXIT_FAILURE, "%s", message);
}

static bool is_wanted(const Call *call, const CampaignList *live, const Target *target) {
    LIST_FOREACH (campaign, live)
        if ((call->all || call->unless_live) && streq(campaign->target, target->name))
            return false;
    return true;
}

static bool all_fit(const Start *start, const CampaignList *live) {
    const Call *call = start->call;
    Resources wanted = budget_load(live).wanted;

    LIST_FOREACH (target, &start->targets) {
        budget_settle(&call->config, &call->overrides, &target->settings);
        if (is_wanted(call, live, target) && !target->problem)
            wanted =
                resources_plus(wanted, (Resources){ target->settings.millicores, target->settings.memory });
    }
    return resources_fit(wanted, budget_of(&call->config));
}

static int queue_one(Start *start, Target *target, bool crowded, bool *sliced) {
    const Call *call = start->call;
    Settings overrides = call->overrides;
    Error error;

    if (call->all && overrides.keep_going == ABSENT)
        overrides.keep_going = true;
    if (crowded && target->settings.slice == ABSENT) {
        overrides.slice = DEFAULT_SLICE;
        *sliced = true;
    }
    const int r = target->problem
                      ? error_set(&error, -EINVAL, "%s", target->problem)
                      : control_queue(&call->control, target, &(Order){ &overrides, call->until, NULL, NULL },
                                      &start->ids[target - start->targets.items], &error);
    if (r == -EINVAL || r == -E2BIG)
        refuse(start, r, error.message);
    return r == -EINVAL || r == -E2BIG ? 0 : r;
}

/* Campaigns without turns keep their reservations for good, and may leave a newcomer no room. */
static bool would_starve(const Start *start, const CampaignList *live) {
    Resources kept = { 0 };
    bool starves = false;

    LIST_FOREACH (campaign, live)
        if (campaign->slice == ABSENT)
            kept = resources_plus(kept, (Resources){ campaign->millicores, campaign->memory });
    LIST_FOREACH (target, &start->targets) {
        const Resources needs = { target->settings.millicores, target->settings.memory },
                        budget = budget_of(&start->call->config);
        starves |= is_wanted(start->call, live, target) && !target->problem && resources_fit(needs, budget) &&
                   !resources_fit(resources_plus(kept, needs), budget);
    }
    return starves;
}

/* As after a boot at which the configuration was broken. */
static void revive(const Control *control, const CampaignList *live) {
    Error ignored;
    LIST_FOREACH (campaign, live) {
        AUTO_FREE char *unit = instance_unit(campaign->instance);
        if (campaign->supervised && !control_is_attended(control, campaign) &&
            !manager_is_active(control->manager, unit))
            (void) manager_start(control->manager, unit, &ignored);
    }
}

/* In one transaction, so that budgetd sees them all before it chooses. */
static int queue_all(Start *start) {
    const Call *call = start->call;
    CLEANUP(campaign_list_done) CampaignList live = { 0 };
    bool sliced = false;

    int r = db_begin(call->control.db, TRANSACTION_DURABLE) ?: campaign_list_live(call->control.db, &live);
    const bool crowded = r == 0 && call->all && !all_fit(start, &live);
    LIST_FOREACH (target, &start->targets)
        if (r == 0 && is_wanted(call, &live, target))
            r = queue_one(start, target, crowded, &sliced);
        else if (r == 0 && !call->all)
            log_info("%s has a live campaign already", target->name);
    const bool needs_turns = crowded && call->overrides.slice != 0 && would_starve(start, &live);
    LIST_FOREACH (campaign, &live)
        if (r == 0 && needs_turns && campaign->slice == ABSENT)
            r = campaign_give_slice(call->control.db, campaign->id,
                                    call->overrides.slice != ABSENT ? call->overrides.slice : DEFAULT_SLICE);
    r = db_end(call->control.db, r);
    revive(&call->control, &live);

    if (r == 0 && sliced)
        log_info("the targets do not all fit the budget, so they take turns of %s%s",
                 format_duration(DEFAULT_SLICE).text,
                 call->overrides.duration != ABSENT
                     ? "; --for counts only a campaign's own turns, and --until the clock"
                     : "");
    return r;
}

static void start_units(Start *start) {
    const Control *control = &start->call->control;
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    Error error;
    int r;

    for (size_t i = 0; i < start->targets.count; i++)
        if (start->ids[i] > 0 && (r = control_start(control, start->ids[i], &error)) < 0) {
            refuse(start, r, error.message);
            start->ids[i] = 0;
        }
    for (size_t i = 0; i < start->targets.count; i++) {
        if (start->ids[i] == 0)
            continue;
        r = control_await_start(control, start->ids[i], &campaign, &error);
        if (r < 0)
            refuse(start, r, error.message);
        else
            call_report(start->call, &campaign);
    }
}

/* One that root made would be closed to the units. */
static void make_state_directory(const Config *config) {
    const struct passwd *user = config->scope == SCOPE_SYSTEM && geteuid() == 0 ? getpwnam("fuzzpipe") : NULL;
    if (user && mkdir(config->state, 0750) == 0 && chown(config->state, user->pw_uid, user->pw_gid) == 0)
        (void) chmod(config->state, S_ISGID | 0770);
}

int verb_start(Call *call) {
    CLEANUP(start_done) Start start = { .call = call };
    AUTO_MANAGER Manager *manager = NULL;
    Error error;

    int status = cli_config_load(&call->choice, &call->config) ?: call_find_targets(call, &start.targets);
    start.ids = xcalloc(start.targets.count, sizeof *start.ids);
    if (status == EXIT_SUCCESS && manager_open(call->config.scope, &manager, &error) < 0)
        status = cli_fail(EXIT_FAILURE, "%s", error.message);
    if (status == EXIT_SUCCESS)
        make_state_directory(&call->config);
    status = status ?: call_open(call, DB_CREATE);
    if (status != EXIT_SUCCESS)
        return status;

    call->control.manager = TAKE(manager);
    if (queue_all(&start) < 0)
        return call_fail(call);
    start_units(&start);
    return start.status;
}
