#include "launch.h"

#include <poll.h>
#include <systemd/sd-daemon.h>

#include "base/bell.h"
#include "base/signals.h"
#include "base/text.h"
#include "budget/budget.h"
#include "campaign/describe.h"
#include "manager/manager.h"
#include "state/layout.h"

void launch_done(Launch *launch) {
    free(launch->target_name);
    strv_done(&launch->command);
    config_done(&launch->config);
    target_done(&launch->target);
    campaign_done(&launch->campaign);
    db_closep(&launch->db);
    run_done(&launch->run);
    relay_done(&launch->relay);
    steering_done(&launch->steering);
    closep(&launch->signals);
    closep(&launch->bell);
    closep(&launch->lock);
    free(launch->status);
}

int launch_db(Launch *launch, int r) {
    return r < 0 ? error_set(&launch->error, r, "%s", db_message(launch->db)) : r;
}

int launch_refresh(Launch *launch) {
    return launch_db(launch, campaign_get(launch->db, launch->campaign.id, &launch->campaign));
}

int launch_move(Launch *launch, const Move *move) {
    const int r = launch_db(launch, campaign_move(launch->db, launch->campaign.id, move));
    return r < 0 ? r : launch_refresh(launch);
}

int launch_find_target(Launch *launch) {
    CLEANUP(settings_done) Settings overrides =
        launch->campaign.id > 0 ? campaign_overrides(&launch->campaign) : settings_empty();
    Target target = { 0 };

    const int r = launch->command.count > 0
                      ? target_from_command(&launch->config, &launch->command, &target, &launch->error)
                      : target_find(&launch->config, launch->target_name, &target, &launch->error);
    if (r < 0)
        return r;
    target_done(&launch->target);
    launch->target = target;
    budget_apply_to_variants(&launch->config, &overrides, &launch->target);
    return 0;
}

Reason launch_intent(const Launch *launch) {
    const Campaign *campaign = &launch->campaign;

    if (campaign->request == REQUEST_STOP)
        return REASON_STOPPED;
    if (launch->signalled != REASON_NONE)
        return launch->signalled;
    if ((campaign->duration != ABSENT && campaign->run_time >= campaign->duration) ||
        (campaign->until != ABSENT && time_now() >= campaign->until))
        return REASON_DURATION_REACHED;
    if (campaign->request == REQUEST_PAUSE)
        return REASON_PAUSED;
    return campaign->request == REQUEST_YIELD ? REASON_YIELDED : REASON_NONE;
}

const char *launch_actor(const Launch *launch, Reason reason) {
    const Campaign *campaign = &launch->campaign;

    if (reason == REASON_STOPPED && campaign->request != REQUEST_STOP)
        return launch->supervised ? "systemd" : campaign->started_by;
    return reason == REASON_STOPPED || reason == REASON_PAUSED ? campaign->requested_by : NULL;
}

static Manager *own_manager(const Launch *launch) {
    Manager *manager = NULL;
    Error ignored;
    if (launch->supervised)
        (void) manager_open(launch->choice.scope, &manager, &ignored);
    return manager;
}

bool launch_is_restart(const Launch *launch) {
    AUTO_MANAGER Manager *manager = own_manager(launch);
    AUTO_FREE char *unit = instance_unit(launch->instance);
    return manager && manager_count_restarts(manager, unit) > 0;
}

bool launch_limits_were_cut_off(const Launch *launch) {
    AUTO_MANAGER Manager *manager = own_manager(launch);
    AUTO_FREE char *unit = instance_unit(launch->instance);
    return manager && manager_pre_start_was_cut_off(manager, unit, EXIT_AGAIN);
}

Reason launch_stop_reason(const Launch *launch) {
    AUTO_MANAGER Manager *manager = own_manager(launch);
    AUTO_FREE char *unit = instance_unit(launch->instance);

    if (manager && manager_is_shutting_down(manager))
        return REASON_SHUTDOWN;
    return manager && manager_is_restarting(manager, unit) ? REASON_INTERRUPTED : REASON_STOPPED;
}

bool launch_sleep(Launch *launch, int fd, int64_t deadline) {
    relay_flush(&launch->relay);
    struct pollfd fds[] = {
        { .fd = launch->signals, .events = POLLIN },
        { .fd = launch->bell, .events = POLLIN },
        { .fd = fd, .events = POLLIN },
        { .fd = relay_waiting_fd(&launch->relay), .events = POLLOUT },
    };
    if (poll(fds, ARRAY_SIZE(fds), time_poll_timeout(deadline)) <= 0)
        return false;

    if (fds[0].revents && signals_take_stop(launch->signals) && launch->signalled != REASON_STOPPED)
        launch->signalled = launch_stop_reason(launch);
    if (fds[1].revents)
        bell_clear(launch->bell);
    return fds[1].revents != 0;
}

int launch_account(Launch *launch, CampaignUsage account) {
    const int64_t now = time_monotonic();
    account.turn_time = now - launch->turn_counted_until;

    const int r = launch_db(launch, campaign_account(launch->db, launch->campaign.id, &account));
    if (r == 0)
        launch->turn_counted_until = now;
    return r;
}

void launch_notify(Launch *launch, bool ready, const char *text) {
    AUTO_FREE char *described = text ? NULL : campaign_describe(&launch->campaign);
    AUTO_FREE char *status = text_printable(text ?: described);

    if ((ready && !launch->ready) || !launch->status || !streq(status, launch->status))
        (void) sd_notifyf(0, "%sSTATUS=%s", ready && !launch->ready ? "READY=1\n" : "", status);
    launch->ready |= ready;
    str_replace(&launch->status, TAKE(status));
}
