/* What all requests have in common: the configuration, the database, and cached targets and totals.
 * Only the main thread touches it. */
#pragma once

#include "budget/budget.h"
#include "target/target.h"

/* The configuration as it was read once, with a count of references. It never changes, so a worker may hold
 * it while a newer one is read. */
typedef struct LoadedConfig {
    unsigned holders;
    const ConfigChoice *choice;
    Config config;
    Resources budget;
    /* Why the file cannot be loaded, or NULL. config then has only the directories of the last good one. */
    char *problem;
} LoadedConfig;

typedef struct HostTotals {
    int64_t generation;
    Load load;
    int64_t active; /* live, and not queued */
    int64_t reserving;
    int64_t completed;
    int64_t failed;
    int64_t crashes;
    int64_t untriaged; /* the crashes that wait for triage */
    int64_t new_bugs;
} HostTotals;

typedef struct Backend {
    ConfigChoice choice;
    Db *db;
    int64_t started_at; /* monotonic */
    int64_t moved_at;   /* since when the configuration names other directories, or ABSENT */

    LoadedConfig *loaded;
    int64_t config_changed_at;
    TargetList targets;
    char *targets_problem;
    int64_t targets_expire_at;
    HostTotals totals;
} Backend;

/* The caller has set choice. Takes over config, of which only the directories need be right. */
int backend_open(Backend *backend, Config *config, Error *error);
void backend_done(Backend *backend);

/* Reads the configuration again if it has changed. */
void backend_refresh(Backend *backend);

/* Whether the state is now elsewhere, or has been replaced, so that a new process must take over. */
bool backend_has_moved(const Backend *backend);

LoadedConfig *loaded_config_hold(LoadedConfig *loaded);
void loaded_config_release(LoadedConfig *loaded);

/* Each brings the field of its name up to date. backend_load_targets() returns why it cannot, or NULL. */
const char *backend_load_targets(Backend *backend);
int backend_load_totals(Backend *backend);

/* Looks among the targets that were last loaded. NULL if it is not there. */
const Target *backend_target(const Backend *backend, const char *name);
