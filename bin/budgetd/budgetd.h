/* budgetd's three duties. It keeps nothing that a restart loses: its ledger is the database, and
 * each decision is one transaction, so that two of it do no harm. */
#pragma once

#include "base/buffer.h"
#include "control/daemon-cli.h"
#include "db/campaign.h"

typedef struct Keeper {
    Daemon daemon;
    int64_t building; /* the millicores that fuzz-update has claimed */
    bool disk_is_low;
    Strv unattended; /* the instances that had no launcher at the last look */
} Keeper;

/* admit.c: admits what fits, asks for what must yield, and says why the rest waits. */
int admit(Keeper *keeper);
int admit_metrics(Keeper *keeper, Buffer *out);

/* recover.c */

/* Starts the units of live campaigns that have no launcher, and ends those of a fuzzctl run that
 * is gone. Unless at_once, a unit gets until the next call to come back by itself. */
int recover_campaigns(Keeper *keeper, bool at_once);

/* Removes the containers for which no campaign has a reservation, and what killed replays have left. */
int recover_containers(Keeper *keeper);

/* prune.c: removes the bulk of some campaigns that ended longer ago than disk.keep. */
int prune(Keeper *keeper);
