/* From taking on a campaign to its admission. */
#include "budget/budget.h"
#include "host/textfile.h"
#include "launch.h"

/* How long we wait for budgetd to admit the campaign or say why not, before we tell systemd that we are
 * ready. */
#define VERDICT_TIMEOUT (5 * SECOND)
#define IDLE_TICK (5 * SECOND)

/* Everything short of starting the engine. */
static int prepare(Launch *launch, bool first) {
    Run *run = &launch->run;

    int r = launch_find_target(launch) ?: steer_survey(launch);
    if (r < 0)
        return r;
    r = launch_check_limits(launch);
    if (r == 0 && first)
        r = budget_check(&launch->config, launch->target_name, &launch->target.settings, &launch->error);
    if (r == 0 && first && launch->supervised)
        r = textfile_prepare(&launch->config, &launch->error);
    if (r < 0)
        return r;

    do {
        r = steer_choose(launch);
        if (r < 0)
            return r;
        run->target = &launch->target;
        run->engine = engine_of(&launch->target);
        launch->runner = runner_of(&launch->target);
        r = launch->runner->check(run, first, &launch->error);
    } while (r < 0 && r != -EAGAIN && r != -ETIMEDOUT && steer_reject(launch));
    return r;
}

/* A reservation is for the size that was admitted, so another size must queue again. */
static int claim(Launch *launch) {
    const Settings *settings = &launch->target.settings;
    const Campaign *campaign = &launch->campaign;

    int r = launch_db(launch, db_begin(launch->db, TRANSACTION_LIGHT));
    if (r == 0)
        r = launch_refresh(launch);
    if (r == 0 && campaign->reserved &&
        (campaign->millicores != settings->millicores || campaign->memory != settings->memory))
        r = campaign->state == STATE_PAUSED ? 1 : launch_move(launch, &(Move){ .to = STATE_QUEUED });
    if (r == 0)
        r = launch_db(launch,
                      campaign_claim(launch->db, campaign->id, runner_name(launch->target.runner), settings));
    if (r == 0)
        r = steer_report(launch);
    return launch_db(launch, db_end(launch->db, r));
}

/* Gives up the reservation, and has the campaign wait for the reason in launch->error. */
static int queue_hold(Launch *launch) {
    const Error why = launch->error;
    const Campaign *campaign = &launch->campaign;

    if (!campaign->held)
        log_warning("%s; waiting", why.message);
    int r = launch_db(launch, db_begin(launch->db, TRANSACTION_LIGHT));
    if (r == 0)
        r = launch_refresh(launch);
    if (r == 0 && campaign->state != STATE_QUEUED && campaign->state != STATE_PAUSED)
        r = launch_move(launch, &(Move){ .to = STATE_QUEUED });
    if (r == 0)
        r = launch_db(launch, campaign_hold(launch->db, campaign->id, why.message));
    return launch_db(launch, db_end(launch->db, r));
}

static int prepare_and_claim(Launch *launch) {
    const Campaign *campaign = &launch->campaign;
    const bool first = !campaign->claimed || (campaign->held && campaign->attempt_count == 0);

    int r = prepare(launch, first);
    if (r == 0 && first && (r = modules_settle(launch)) > 0)
        r = prepare(launch, first);
    /* At the start, a user is there to read the error, so the campaign fails. Later, a target that worked
     * before is probably being edited or rebuilt, so the campaign waits. So it does for a slow host. */
    if (r == -ETIMEDOUT || (r < 0 && campaign->claimed))
        return queue_hold(launch);
    if (r < 0) {
        const Error why = launch->error;
        return settle_idle(launch, REASON_START_FAILED, why.message);
    }
    return claim(launch);
}

static void wait_for_change(Launch *launch, bool report_ready) {
    const Campaign *campaign = &launch->campaign;
    const int64_t left = campaign->until == ABSENT ? IDLE_TICK : campaign->until - time_now();

    launch_notify(launch, report_ready || campaign->waiting || campaign->state == STATE_PAUSED, NULL);
    (void) launch_sleep(launch, -1, time_monotonic() + MIN(left, IDLE_TICK));
    launch->turn_counted_until = time_monotonic();
}

int queue_wait(Launch *launch) {
    const Campaign *campaign = &launch->campaign;
    const int64_t began = time_monotonic();
    bool never_checked = true;
    bool just_checked = false; /* the target has been checked, and we have not slept since */
    bool was_paused = false;

    for (;;) {
        int r = launch_refresh(launch);
        if (r < 0 || state_is_final(campaign->state))
            return r;

        /* Whoever paused it may have changed the target while we were checking. */
        just_checked &= !was_paused || campaign->state == STATE_PAUSED;
        was_paused = campaign->state == STATE_PAUSED;
        const Reason intent = launch_intent(launch);
        if (intent != REASON_NONE) {
            r = settle_idle(launch, intent, NULL);
            if (launch->signalled != REASON_NONE)
                return r;
        } else if (campaign->state == STATE_RESTARTING)
            r = launch_move(launch, &(Move){ .to = STATE_STARTING });
        else if (launch->ready && launch_has_new_config(launch))
            return 0; /* A new launcher reads it, and its unit gets the new limits. */
        else if (!just_checked && (never_checked || campaign->held || campaign->state == STATE_STARTING)) {
            r = prepare_and_claim(launch);
            never_checked = false;
            just_checked = true;
        } else if (campaign->state == STATE_STARTING)
            /* If so we exit, and fuzz-limit runs again before the next launcher. */
            return !launch_lacks_limits(launch);
        else {
            wait_for_change(launch, time_monotonic() - began >= VERDICT_TIMEOUT);
            steer_while_waiting(launch);
            just_checked = false;
        }
        if (r < 0)
            return r;
    }
}
