/* The table tally: counts for each target that outlast its campaigns, and never fall. Each Kind
 * of crash has one under its name. */
#pragma once

#include "db/db.h"

#define TALLY_RESTARTS "restarts"
#define TALLY_FAILED "failed"
#define TALLY_BUGS "bugs" /* that were new or came back */

typedef struct Tally {
    char *target;
    char *name;
    int64_t count;
    int64_t last_at;
} Tally;

typedef LIST_OF(Tally) TallyList;

void tally_list_done(TallyList *list);

/* Gives the target each tally that it lacks, at 0. */
int tally_start(Db *db, const char *target);
int tally_add(Db *db, const char *target, const char *name, int64_t time);

/* By target and name. */
int tally_list(Db *db, TallyList *list);

/* The crashes of every kind: of one target, or with NULL of all. */
int64_t tally_sum_crashes(const TallyList *list, const char *target);
