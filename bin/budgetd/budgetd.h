/* The parts of budgetd. All that must last is in the database, and each decision is one transaction. So
 * budgetd may be killed at any time, and two of it may run at once.
 *
 * A part that returns a negative errno has left the reason in db_message(). */
#pragma once

#include "base/buffer.h"
#include "budget/budget.h"
#include "control/daemon-cli.h"
#include "db/campaign.h"

/* A live campaign that had no launcher at the last call of recover_campaigns(). */
typedef struct Absence {
    int64_t id;
    int64_t changed_at; /* of its state */
    unsigned restarts;  /* of its unit, when it was first found so in that state */
} Absence;

typedef LIST_OF(Absence) AbsenceList;

typedef struct Budgetd {
    Daemon daemon;
    Resources budget;
    int64_t building; /* the millicores that fuzz-update has claimed */
    bool disk_is_low;
    AbsenceList absences;
} Budgetd;

typedef enum Mode {
    MODE_DRY_RUN, /* write nothing, and return 1 if there is something to write */
    MODE_WRITE,
} Mode;

/* weigh.c: divides the budget by yield, if that is the policy. */
int weigh(const Daemon *daemon, Resources budget, Mode mode);

/* admit.c: carries out the plan of lib/policy. Admits what fits, asks campaigns to yield, and stores why the
 * others wait. */
int admit(Budgetd *budgetd);

/* metrics.c: the budget's part of fuzzpipe-metrics(7). */
int metrics_render(const Budgetd *budgetd, Buffer *out);
void metrics_render_free_space(const Config *config, Buffer *out);

/* recover.c: starts the units of live campaigns that have no launcher, and ends those that have a stop note,
 * whose fuzzctl run is gone, or whose launcher is killed at every start. Unless at_once, a unit has until the
 * next call to come back by itself. */
int recover_campaigns(Budgetd *budgetd, bool at_once);

/* sweep.c: removes the containers and staging directories that no campaign or replay is using. */
int sweep_leftovers(const Daemon *daemon);

/* prune.c: removes old notices, and the logs and most rows of campaigns that ended more than disk.keep ago.
 * Each call takes only a few campaigns. */
int prune(const Daemon *daemon);
