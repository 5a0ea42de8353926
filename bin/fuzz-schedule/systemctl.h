/* Our timers in the service manager. Each returns 0 or a negative errno. */
#pragma once

#include "config/config.h"

/* Adds the timers that are in one of states, a list such as "loaded,masked". */
int systemctl_timers(Scope scope, const char *states, Strv *units, Error *error);

/* Runs one command, such as "stop", with an option unless that is NULL. It does nothing if units is
 * empty; for a command that takes none, pass NULL. */
int systemctl_do(Scope scope, const char *command, const char *option, const Strv *units, Error *error);

/* Clears the failed state that a timer gets when its file is removed while it is loaded. */
int systemctl_forget_failed(Scope scope, Error *error);
