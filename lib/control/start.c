#include "base/text.h"
#include "budget/budget.h"
#include "control/control.h"
#include "db/change.h"
#include "health/stop-note.h"
#include "state/layout.h"
#include "target/runners.h"
#include "target/variant.h"

#define POLL_INTERVAL (20 * MSEC)
#define UNIT_TIMEOUT (30 * SECOND)

int control_queue(const Control *control, Target *target, const QueueOptions *options, int64_t *ret_id,
                  Error *error) {
    budget_apply_overrides(control->config, options->overrides, &target->settings);
    int r = target_check_pinned(target, error)
                ?: budget_check(control->config, target->name, &target->settings, error);
    if (r < 0)
        return r;

    r = -EEXIST;
    for (int number = 1; r == -EEXIST && (number == 1 || !options->instance); number++) {
        AUTO_FREE char *instance =
            number == 1 ? xstrdup(target->name) : xasprintf("%s:%d", target->name, number);
        const NewCampaign wanted = { .target = target->name,
                                     .instance = options->instance ?: instance,
                                     .runner = runner_name(target->runner),
                                     .supervised = !options->instance,
                                     .overrides = options->overrides,
                                     .settings = &target->settings,
                                     .until = options->until,
                                     .command = options->command,
                                     .actor = control->actor };
        r = campaign_create(control->db, &wanted, ret_id);
        if (r == 0)
            stop_note_remove(control->config, wanted.instance);
    }
    return r < 0 ? error_set(error, r, "%s", db_message(control->db)) : 0;
}

static int fail_start(const Control *control, int64_t id, int r, const Error *error) {
    (void) campaign_move(
        control->db, id,
        &(Move){ .to = STATE_FAILED, .reason = REASON_START_FAILED, .detail = error->message });
    return r;
}

int control_start(const Control *control, int64_t id, Error *error) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    const int64_t deadline = time_monotonic() + UNIT_TIMEOUT;

    /* The unit may still be stopping after the last campaign, and would then ignore the start. */
    for (;; time_sleep(POLL_INTERVAL)) {
        int r = campaign_get(control->db, id, &campaign);
        if (r < 0)
            return error_set(error, r, "%s", db_message(control->db));
        if (campaign.claimed || state_is_final(campaign.state))
            return 0;

        AUTO_FREE char *unit = instance_unit(campaign.instance);
        r = manager_is_active(control->manager, unit)
                ? error_set(error, -EBUSY, "%s is busy with something else", unit)
                : manager_start(control->manager, unit, error);
        if (r != -EBUSY || time_monotonic() >= deadline)
            return r < 0 ? fail_start(control, id, r, error) : 0;
    }
}

int control_await_start(const Control *control, int64_t id, Campaign *campaign, Error *error) {
    int r = campaign_get(control->db, id, campaign);
    AUTO_FREE char *unit = r < 0 ? NULL : instance_unit(campaign->instance);

    while (r == 0 && manager_has_job(control->manager, unit))
        time_sleep(POLL_INTERVAL);
    if (r == 0)
        r = campaign_get(control->db, id, campaign);
    if (r < 0)
        return error_set(error, r, "%s", db_message(control->db));

    if (campaign->exit_reason == REASON_START_FAILED)
        return error_set(error, -EINVAL, "%s", campaign->detail ?: "it could not start");
    if (campaign->claimed || state_is_final(campaign->state) ||
        manager_count_restarts(control->manager, unit) > 0 || manager_is_activating(control->manager, unit))
        return 0;

    if (!manager_is_active(control->manager, unit) && !manager_has_failed(control->manager, unit)) {
        /* Someone has stopped the unit before its launcher got that far. */
        (void) campaign_move(control->db, id,
                             &(Move){ .to = STATE_COMPLETED, .reason = REASON_STOPPED, .actor = "systemd" });
        (void) campaign_get(control->db, id, campaign);
        return 0;
    }
    (void) manager_stop(control->manager, unit, error);
    r = error_set(
        error, -EINVAL,
        "%s did not take the campaign on; can it read %s, and does it use that file? See: journalctl %s-u %s",
        unit, control->config->path, control->config->scope == SCOPE_USER ? "--user " : "", unit);
    return fail_start(control, id, r, error);
}
