/* The steps of control/daemon.h that have something to say. */
#pragma once

#include "config/options.h"
#include "control/daemon.h"

/* Returns CLI_CONTINUE or the exit status. With DB_WRITE, a missing database is success: there is
 * nothing to do. */
int cli_daemon_open(Daemon *daemon, DbAccess access, const char *bell);

/* Returns whether there is a new configuration. */
bool cli_daemon_reload(Daemon *daemon);

/* Reports a failure of the database, but not again until *failing has been cleared by a success. */
void cli_daemon_tolerate(const Daemon *daemon, int r, bool *failing);
