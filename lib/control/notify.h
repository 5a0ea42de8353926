/* Hands one event to one receiver, by fuzz-notify(1). It needs no database. */
#pragma once

#include <sys/types.h>

#include "config/config.h"

/* Starts one try at a command or a webhook; a tracker takes no events. event is one line of JSON.
 * outcome is a descriptor that gets what fuzz-notify --json prints, or SPAWN_NULL.
 * Returns the id of the process, or a negative errno. The process exits 0 if the receiver has taken the
 * event, has its own time limit, and ends with ours. */
pid_t notify_start(const Config *config, const Receiver *receiver, const char *event, int outcome);
