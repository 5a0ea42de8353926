#include "control/daemon-cli.h"

int cli_daemon_open(Daemon *daemon, DbAccess access, const char *bell) {
    Error error;
    const int status = cli_config_load(&daemon->choice, &daemon->config);
    if (status != EXIT_SUCCESS)
        return status;

    const int r = daemon_open(daemon, access, bell, &error);
    if (r == -ENOENT && access == DB_WRITE)
        return EXIT_SUCCESS;
    return r < 0 ? cli_fail(db_error_is_passing(r) ? EXIT_FAILURE : EXIT_CONFIG, "%s", error.message)
                 : CLI_CONTINUE;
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
        log_error("%s", db_message(daemon->db));
        daemon->failed = daemon->stopping = true;
    } else if (r < 0 && !*failing)
        log_warning("%s", db_message(daemon->db));
    *failing = r < 0;
}

int cli_daemon_exit_status(const Daemon *daemon) {
    if (daemon->failed)
        return EXIT_CONFIG;
    return daemon->moved ? EXIT_AGAIN : EXIT_SUCCESS;
}
