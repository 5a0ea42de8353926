#include "control/daemon-cli.h"

#include "base/signals.h"
#include "base/text.h"
#include "config/recall.h"
#include "health/state.h"
#include "manager/manager.h"
#include "manager/service.h"

#define LOOK_INTERVAL (2 * SECOND)

/* Whether the configuration can be read, and the state that it names can be worked in. */
static int check_all(const Daemon *daemon, int cause, Error *error) {
    CLEANUP(config_done) Config config = { 0 };
    return config_load(&daemon->choice, &config, error) ?: state_check(&config, cause, error);
}

/* Gives up the bell, since nobody is to count on us. */
static void stand_by(Daemon *daemon, const Error *why) {
    log_warning("%s; waiting", why->message);
    service_complain(why->message);
    closep(&daemon->bell);
    daemon->stopping = false;
    if (daemon->signals < 0)
        daemon->signals = signals_open(true);
}

/* We then exit, so that the unit's other steps and the units that it wants get their second chance too. */
static int await_start(Daemon *daemon, int cause, Error *why) {
    stand_by(daemon, why);
    db_closep(&daemon->db);
    do
        daemon_sleep(daemon, -1, time_monotonic() + LOOK_INTERVAL);
    while (!daemon->stopping && check_all(daemon, cause, why) < 0);
    return daemon->stopping ? EXIT_SUCCESS : EXIT_AGAIN;
}

/* A missing database then means that the state has been emptied, and not that there is nothing to do. */
static bool has_campaign_units(const Daemon *daemon) {
    AUTO_MANAGER Manager *manager = service_is_watched() ? manager_of(&daemon->config) : NULL;
    return manager && manager_runs_campaigns(manager);
}

int cli_daemon_open(Daemon *daemon, DbAccess access, const char *bell) {
    Error error;

    int r = (daemon->needs_only_directories ? config_load_or_recall : config_load)(&daemon->choice,
                                                                                   &daemon->config, &error);
    const bool has_config = r >= 0;
    if (has_config)
        r = daemon_open(daemon, has_campaign_units(daemon) ? DB_CREATE : access, bell, &error);
    if (r == 0)
        return CLI_CONTINUE;
    if (has_config && r == -ENOENT && access == DB_WRITE)
        return EXIT_SUCCESS;
    if (service_is_watched())
        return await_start(daemon, r, &error);
    return cli_fail(has_config && db_error_is_passing(r) ? EXIT_FAILURE : EXIT_CONFIG, "%s", error.message);
}

bool cli_daemon_reload(Daemon *daemon) {
    Error error;
    const int r = daemon_reload(daemon, &error);
    if (r < 0)
        log_warning("%s; going on as before", error.message);
    return r > 0;
}

void cli_daemon_tolerate(Daemon *daemon, int r, bool *failing) {
    if (r == DB_REJECTED) {
        (void) error_set(&daemon->rejection, r, "%s", db_message(daemon->db));
        daemon->failed = daemon->stopping = true;
    } else if (r < 0 && !*failing)
        log_warning("%s", db_message(daemon->db));
    if ((r < 0) != *failing)
        service_complain(r < 0 ? db_message(daemon->db) : NULL);
    *failing = r < 0;
}

/* Only other tables or other programs can make a difference, and an upgrade restarts us. */
static int await_other_tables(Daemon *daemon) {
    const int64_t version = db_schema_version(daemon->db);

    stand_by(daemon, &daemon->rejection);
    while (!daemon->stopping && !daemon->moved && db_schema_version(daemon->db) == version)
        daemon_sleep(daemon, -1, time_monotonic() + LOOK_INTERVAL);
    return daemon->stopping ? EXIT_SUCCESS : EXIT_AGAIN;
}

int cli_daemon_exit_status(Daemon *daemon) {
    if (daemon->failed)
        return service_is_watched() ? await_other_tables(daemon)
                                    : cli_fail(EXIT_CONFIG, "%s", daemon->rejection.message);
    return daemon->moved ? EXIT_AGAIN : EXIT_SUCCESS;
}
