/* The steps of control/daemon.h, with their messages and exit statuses.
 *
 * A daemon that cannot work exits with an error. But one that systemd watches says why, waits until the cause
 * is gone, and then exits with EXIT_AGAIN. */
#pragma once

#include "config/options.h"
#include "control/daemon.h"

/* Returns CLI_CONTINUE or the exit status. With DB_WRITE, a missing database is success: there is
 * nothing to do. */
int cli_daemon_open(Daemon *daemon, DbAccess access, const char *bell);

/* Returns whether there is a new configuration. */
bool cli_daemon_reload(Daemon *daemon);

/* Takes the result of a round of work on the database. A failure is reported, but not again until a success
 * has cleared *failing. DB_REJECTED also stops the daemon, since no retry can mend it. */
void cli_daemon_tolerate(Daemon *daemon, int r, bool *failing);

/* For a daemon that has left its loop. */
int cli_daemon_exit_status(Daemon *daemon);
