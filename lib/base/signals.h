/* Signals as something to poll for. */
#pragma once

#include <stdbool.h>

/* Blocks SIGTERM, SIGINT and, unless it is ignored as under nohup, SIGHUP; with children, SIGCHLD
 * too. Ignores SIGPIPE. Returns a non-blocking descriptor that delivers them, or a negative errno. */
int signals_open(bool children);

/* Takes all that are pending. Returns whether one of them asks the program to stop. */
bool signals_take_stop(int fd);

/* Waits for a signal for up to timeout milliseconds, and then does the same. */
bool signals_wait_stop(int fd, int timeout);
