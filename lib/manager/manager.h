/* What we ask of systemd, the system's or the user's. */
#pragma once

#include "config/config.h"
#include "process/cgroup.h"

typedef struct Manager Manager;

int manager_open(Scope scope, Manager **ret_manager, Error *error);
void manager_close(Manager *manager);
DEFINE_CLEANUP(Manager *, manager_close)
#define AUTO_MANAGER CLEANUP(manager_closep)

/* Each queues a job, and does not wait for it. A start never cancels a stop: -EBUSY. */
int manager_start(Manager *manager, const char *unit, Error *error);
int manager_stop(Manager *manager, const char *unit, Error *error);

/* Sets a unit's limits until the next boot. In the system's scope, only root may. */
int manager_set_limits(Manager *manager, const char *unit, const Limits *limits, Error *error);

/* These answer false, or 0, if they cannot tell. */
bool manager_has_job(Manager *manager, const char *unit);
bool manager_is_restarting(Manager *manager, const char *unit); /* by systemctl restart */
bool manager_is_active(Manager *manager, const char *unit);     /* or on its way in or out */
bool manager_is_activating(Manager *manager, const char *unit); /* as between two launchers */
bool manager_has_failed(Manager *manager, const char *unit);    /* by an exit status, and not by a signal */
bool manager_is_shutting_down(Manager *manager);
/* Whether the unit's ExecStartPre= was killed, or exited with that status. fuzz@.service ignores a failure of
 * fuzz-limit, so that campaigns still run where limits cannot be set. A launcher asks this so as not to run
 * without limits merely because fuzz-limit was interrupted. */
bool manager_pre_start_was_cut_off(Manager *manager, const char *unit, int status);
unsigned manager_count_restarts(Manager *manager, const char *unit); /* automatic ones, since its start */
