#include "control/daemon.h"

#include <poll.h>

#include "base/bell.h"
#include "base/file.h"
#include "base/path.h"
#include "base/signals.h"
#include "db/campaign.h"
#include "manager/service.h"
#include "state/layout.h"

int daemon_open(Daemon *daemon, DbAccess access, const char *bell, Error *error) {
    daemon->signals = signals_open(true);
    daemon->bell_name = bell;
    const int r = db_open(daemon->config.state, access, &daemon->db, error);
    if (r < 0 || !bell)
        return r;

    AUTO_FREE char *path = path_join(daemon->config.state, bell);
    daemon->bell = bell_open(path);
    return daemon->bell < 0 ? error_set(error, daemon->bell, "cannot make %s: %m", path) : 0;
}

void daemon_done(Daemon *daemon) {
    config_done(&daemon->config);
    db_closep(&daemon->db);
    closep(&daemon->signals);
    closep(&daemon->bell);
}

static bool has_lost_bell(const Daemon *daemon) {
    AUTO_FREE char *path = daemon->bell < 0 ? NULL : path_join(daemon->config.state, daemon->bell_name);
    return path && file_is_gone(daemon->bell, path);
}

void daemon_sleep(Daemon *daemon, int fd, int64_t deadline) {
    struct pollfd fds[] = {
        { .fd = daemon->signals, .events = POLLIN },
        { .fd = daemon->bell, .events = POLLIN },
        { .fd = fd, .events = POLLIN },
    };
    service_report_alive();
    (void) poll(fds, ARRAY_SIZE(fds), time_poll_timeout(deadline));
    daemon->stopping |= fds[0].revents && signals_take_stop(daemon->signals);
    if (fds[1].revents)
        bell_clear(daemon->bell);
    daemon->moved |= (daemon->db && db_is_gone(daemon->db)) || has_lost_bell(daemon);
}

int daemon_reload(Daemon *daemon, Error *error) {
    const int64_t changed_at = file_changed_at(daemon->config.path);
    Config fresh = { 0 };

    if (changed_at == daemon->config_changed_at)
        return false;
    daemon->config_changed_at = changed_at;
    const int r = config_load(&daemon->choice, &fresh, error);
    if (r < 0)
        return r;
    daemon->moved = !config_same_directories(&fresh, &daemon->config);
    config_done(daemon->moved ? &fresh : &daemon->config);
    if (!daemon->moved)
        daemon->config = fresh;
    return !daemon->moved;
}

bool daemon_is_up(const Daemon *daemon, const char *bell) {
    AUTO_FREE char *path = path_join(daemon->config.state, bell);
    return bell_has_listener(path);
}

bool daemon_sees_campaigns(const Daemon *daemon) {
    CLEANUP(campaign_list_done) CampaignList live = { 0 };
    return daemon_is_up(daemon, BUDGET_BELL) ||
           (campaign_list_live(daemon->db, &live) == 0 && live.count > 0);
}
