/* Private: splits the time between two snapshots into scheduled and lost. It only computes, and reads nothing
 * from the system. */
#pragma once

#include "fuzzwatch/fuzzwatch.h"
#include "fuzzwatch/snapshot.h"

/* Start it as { 0 }, and set tick. */
typedef struct TimeAccount {
    int64_t tick; /* how far apart snapshots are meant to be */
    FuzzwatchReport report;
    int64_t stall;     /* the stretch of lost time that is still open */
    int64_t spare_cpu; /* CPU time that was reported late, and so belongs to a neighbouring interval */
} TimeAccount;

/* Adds the interval between the snapshots to the account. Writes only the owed fields of after. */
void fuzzwatch_account_charge(TimeAccount *account, const TreeSnapshot *before, TreeSnapshot *after,
                              int64_t interval);
