/* What we ask of systemd, the system's or the user's. */
#pragma once

#include "base/list.h"
#include "config/config.h"
#include "process/cgroup.h"

typedef struct Manager Manager;

int manager_open(Scope scope, Manager **ret_manager, Error *error);
/* The same, but NULL if no unit reads this configuration, or systemd cannot be reached. */
Manager *manager_of(const Config *config);
void manager_close(Manager *manager);
DEFINE_CLEANUP(Manager *, manager_close)
#define AUTO_MANAGER CLEANUP(manager_closep)

/* Each queues a job, and does not wait for it. A start never cancels a stop: -EBUSY. */
int manager_start(Manager *manager, const char *unit, Error *error);
int manager_stop(Manager *manager, const char *unit, Error *error);

/* Sets a unit's limits until the next boot. In the system's scope, only root may. */
int manager_set_limits(Manager *manager, const char *unit, const Limits *limits, Error *error);

/* A unit that systemd has loaded. */
typedef struct Unit {
    char *name;
    bool is_up;      /* active, or on its way in or out, or about to start */
    bool is_leaving; /* it is being stopped */
    bool awaits_restart;
} Unit;

typedef LIST_OF(Unit) UnitList;

/* The services of campaigns and of daemons, all as of one moment. */
int manager_list_units(Manager *manager, UnitList *list, Error *error);
void unit_list_done(UnitList *list);
const Unit *unit_find(const UnitList *list, const char *name); /* or NULL */

/* The instance of a campaign's unit, for the caller to free; NULL for any other unit. */
char *unit_instance(const Unit *unit);

/* What a service has told systemd along with an errno, for the caller to free; NULL while it tells of none.
 */
char *manager_get_complaint(Manager *manager, const char *unit);

/* How a service last ended, such as "signal" or "watchdog", for the caller to free; NULL if all went well. */
char *manager_get_failure(Manager *manager, const char *unit);

/* These answer false, or 0, if they cannot tell. */
bool manager_has_job(Manager *manager, const char *unit);
bool manager_is_restarting(Manager *manager, const char *unit); /* by systemctl restart */
bool manager_is_active(Manager *manager, const char *unit);     /* or on its way in or out */
bool manager_is_activating(Manager *manager, const char *unit); /* as between two launchers */
bool manager_has_failed(Manager *manager, const char *unit);    /* by an exit status, and not by a signal */
bool manager_is_shutting_down(Manager *manager);
bool manager_runs_campaigns(Manager *manager);
bool manager_has_memory_limit(Manager *manager, const char *unit);
unsigned manager_count_restarts(Manager *manager, const char *unit); /* automatic ones, since its start */

/* How the unit's first ExecStartPre= has ended, as a shell would give it; -ENOENT if it has none. */
int manager_pre_start_status(Manager *manager, const char *unit);
