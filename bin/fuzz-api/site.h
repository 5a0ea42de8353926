/* What all requests share: the configuration, the database, and what is costly to ask of them each
 * time. Only the main thread touches it. */
#pragma once

#include "budget/budget.h"
#include "target/target.h"

/* One reading of the file. It never changes, so a worker may hold it while a newer one is read. */
typedef struct Edition {
    unsigned holders;
    const ConfigChoice *choice;
    Config config;
    Resources budget;
    char *problem; /* why the file as it is now cannot be read; config is then the last good one's directories
                    */
} Edition;

typedef struct Totals {
    int64_t generation;
    Load load;
    int64_t active; /* live, and not queued */
    int64_t reserving;
    int64_t completed;
    int64_t failed;
    int64_t crashes;
    int64_t new_bugs;
} Totals;

typedef struct Site {
    ConfigChoice choice;
    Db *db;
    int64_t started_at; /* monotonic */
    ino_t database;
    int64_t moved_at; /* since when the configuration names other directories, or ABSENT */

    Edition *edition;
    int64_t config_changed_at;
    TargetList targets;
    char *targets_problem;
    int64_t targets_expire_at;
    Totals totals;
} Site;

/* The caller has set choice. Takes over config, of which only the directories need be right. */
int site_open(Site *site, Config *config, Error *error);
void site_done(Site *site);

/* Reads the configuration again if it has changed. */
void site_refresh(Site *site);

/* Whether the state is now elsewhere, or has been replaced, so that a new process must take over. */
bool site_has_moved(const Site *site);

Edition *edition_hold(Edition *edition);
void edition_release(Edition *edition);

/* Each brings the field of its name up to date. site_load_targets() returns why it cannot, or NULL. */
const char *site_load_targets(Site *site);
int site_load_totals(Site *site);

/* Of those that were last loaded; NULL if it is not among them. */
const Target *site_target(const Site *site, const char *name);
