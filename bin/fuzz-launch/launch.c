#include "launch.h"

#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <systemd/sd-daemon.h>

#include "base/bell.h"
#include "base/file.h"
#include "base/signals.h"
#include "base/text.h"
#include "budget/budget.h"
#include "campaign/describe.h"
#include "health/stop-note.h"
#include "manager/manager.h"
#include "process/status.h"
#include "state/layout.h"

/* With less, the kernel may kill the launcher before it can say why. */
#define MEMORY_MIN (8 * MIB)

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
    free(launch->stopped_by);
}

int launch_db(Launch *launch, int r) {
    return r < 0 ? error_set(&launch->error, r, "%s", db_message(launch->db)) : r;
}

void launch_read_stop_note(Launch *launch) {
    if (!launch->stopped_by)
        launch->stopped_by = stop_note_read(&launch->config, launch->instance);
    if (launch->stopped_by)
        launch->signalled = REASON_STOPPED;
}

int launch_refresh(Launch *launch) {
    AUTO_FREE char *bell = layout_campaign(launch->config.state, launch->campaign.id, CAMPAIGN_BELL);

    launch_read_stop_note(launch);
    if (db_is_gone(launch->db) || (launch->bell >= 0 && file_is_gone(launch->bell, bell)))
        return error_set(&launch->error, DB_GONE, "the files in %s have been removed or replaced",
                         launch->config.state);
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

bool launch_has_new_config(const Launch *launch) {
    CLEANUP(config_done) Config fresh = { 0 };

    return file_changed_at(launch->config.path) != launch->config_changed_at &&
           config_load(&launch->choice, &fresh, &(Error){ "" }) == 0;
}

int launch_check_limits(Launch *launch) {
    const Settings *settings = &launch->target.settings;
    const Runner *runner = runner_of(&launch->target);
    const bool are_ours = launch->supervised && runner->needs_unit_limits;

    if (settings->memory < (are_ours ? MEMORY_MIN : runner->least_memory))
        return error_set(&launch->error, -E2BIG, "%s cannot start in %s of memory; give it more",
                         launch->target_name, format_size(settings->memory).text);
    /* One each for us, bwrap and the engine. */
    if (are_ours && settings->tasks < (settings->sandbox ? 3 : 2))
        return error_set(&launch->error, -E2BIG, "%s cannot start with tasks: %" PRId64 "; give it more",
                         launch->target_name, settings->tasks);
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

    if (reason == REASON_STOPPED && campaign->request != REQUEST_STOP && launch->stopped_by)
        return launch->stopped_by;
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

bool launch_was_refused(const Launch *launch) {
    AUTO_MANAGER Manager *manager = own_manager(launch);
    AUTO_FREE char *unit = instance_unit(launch->instance);
    AUTO_FREE char *failure = manager ? manager_get_failure(manager, unit) : NULL;
    return streq_or_null(failure, "exit-code");
}

bool launch_lacks_limits(const Launch *launch) {
    AUTO_MANAGER Manager *manager = own_manager(launch);
    AUTO_FREE char *unit = instance_unit(launch->instance);
    const int status = manager ? manager_pre_start_status(manager, unit) : -ENOENT;

    if (status == EXIT_SUCCESS)
        return launch->runner->needs_unit_limits && !manager_has_memory_limit(manager, unit);
    return status == EXIT_AGAIN || (status > EXIT_SIGNAL && status < EXIT_SIGNAL + NSIG);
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
