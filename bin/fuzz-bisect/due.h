/* bisect: true. */
#pragma once

#include "control/daemon.h"

/* Bisects each bug and fix that has not been tried. With follows, goes on for as long as triage runs. Returns
 * the exit status. */
int due_run(Daemon *daemon, bool follows);
