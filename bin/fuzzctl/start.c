#include "control/batch.h"
#include "host/home.h"
#include "verbs.h"

typedef struct Start {
    Call *call;
    TargetList targets;
    int64_t *ids; /* for each target; 0 where none was queued */
    Strv refusals;
    int status;
} Start;

static void start_done(Start *start) {
    target_list_done(&start->targets);
    free(start->ids);
    strv_done(&start->refusals);
}

/* One target that cannot start does not keep the others from it. A cause that several share is told once. */
static void refuse(Start *start, int r, const char *message) {
    const bool is_setup = !db_error_is_passing(r) && r != -EACCES;

    start->status = is_setup ? EXIT_CONFIG : EXIT_FAILURE;
    if (!strv_contains(&start->refusals, message))
        log_error("%s", message);
    strv_add(&start->refusals, message);
}

static int queue_all(Start *start) {
    const Call *call = start->call;
    CLEANUP(batch_done) Batch batch = { .targets = &start->targets,
                                        .overrides = &call->overrides,
                                        .until = call->until,
                                        .all = call->all,
                                        .unless_live = call->unless_live };

    const int r = batch_queue(&call->control, &batch);
    for (size_t i = 0; r == 0 && i < start->targets.count; i++) {
        const BatchEntry *entry = &batch.entries[i];
        start->ids[i] = entry->id;
        if (entry->refusal)
            refuse(start, -EINVAL, entry->refusal);
        else if (entry->id == 0 && !call->all)
            log_info("%s has a live campaign already", start->targets.items[i].name);
    }
    AUTO_FREE char *turns =
        batch.sliced ? xasprintf("of %s", format_duration(DEFAULT_SLICE).text) : xstrdup("by their yield");
    if (r == 0 && (batch.sliced || batch.turns_by_yield))
        log_info("the targets do not all fit the budget, so they take turns %s%s", turns,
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

static int find_targets(Start *start) {
    CLEANUP(strv_done) Strv unbuilt = { 0 };
    TargetList *list = &start->targets;
    size_t count = 0;

    start->status = offer_build(start->call, &unbuilt);
    const int status = start->status == EXIT_AGAIN ? EXIT_FAILURE : call_find_targets(start->call, list);
    /* Of a target with variants, one that is built will do. */
    LIST_FOREACH (target, list)
        if (strv_contains(&unbuilt, target->name) && (!target->variant || target->problem))
            target_done(target);
        else
            list->items[count++] = *target;
    list->count = count;
    return status;
}

int verb_start(Call *call) {
    CLEANUP(start_done) Start start = { .call = call };
    AUTO_MANAGER Manager *manager = NULL;
    Error error;

    int status = cli_config_load(&call->choice, &call->config) ?: find_targets(&start);
    start.ids = xcalloc(start.targets.count, sizeof *start.ids);
    if (status == EXIT_SUCCESS && manager_open(call->config.scope, &manager, &error) < 0)
        status = cli_fail(EXIT_FAILURE, "%s", error.message);
    if (status == EXIT_SUCCESS)
        state_directory_prepare(&call->config);
    if (status == EXIT_SUCCESS)
        status = call_open(call, DB_CREATE);
    if (status != EXIT_SUCCESS)
        return status;

    call->control.manager = TAKE(manager);
    if (queue_all(&start) < 0)
        return call_fail(call);
    start_units(&start);
    return start.status;
}
