/* The tables effort and credit, which outlast campaigns. effort has a row for each of a target's latest
 * attempts; policy/yield.h explains it. credit adds up all its attempts for each variant and each lever. */
#pragma once

#include "db/db.h"
#include "policy/yield.h"

void history_done(History *history);

/* The target's efforts that have ended. */
int history_load(Db *db, const char *target, History *history);

/* Adds a row with what is known as an attempt begins, and gives the effort its id. */
int effort_begin(Db *db, const char *target, Effort *effort);

/* Within a transaction: stores the rest but for new_bugs, and drops the target's oldest rows. */
int effort_end(Db *db, const char *target, const Effort *effort);

/* Within a transaction: counts a new bug for the attempt of a campaign that ran at a time, if there is one.
 */
int effort_add_bug(Db *db, int64_t campaign_id, int64_t time);

/* The bug that most of the target's latest crashes belong to, unless it is fixed; or ABSENT. */
int effort_find_killer(Db *db, const char *target, int64_t *ret_bug_id);

typedef struct Credit {
    char *target;
    char *kind; /* "variant" or "lever" */
    char *name;
    int64_t attempts;
    int64_t cpu_time;
    int64_t new_edges;
    int64_t new_bugs;
} Credit;

typedef LIST_OF(Credit) CreditList;

void credit_list_done(CreditList *list);
json_t *credit_to_json(const Credit *credit);

/* Those of one target, or with NULL of all; by target, variants first, and name. */
int credit_list(Db *db, const char *target, CreditList *list);
