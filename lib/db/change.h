/* The table change: each move of each campaign. */
#pragma once

#include "db/campaign.h"

typedef struct Move {
    State to;
    Reason reason;
    const char *detail;
    const char *actor; /* who asked for it, if anyone did */
    bool spends_retry;
} Move;

/* Makes every change of state, with all that follows from it: the campaign's standing, the target's
 * tallies, and the bells of budgetd and the launcher. -EPERM for a move that policy/state.h forbids. */
int campaign_move(Db *db, int64_t id, const Move *move);

/* For campaign_create(). */
int change_record_creation(Db *db, int64_t id, const char *actor);

typedef struct Change {
    int64_t id; /* rises with each change, of whatever campaign */
    int64_t campaign_id;
    char *target;
    int64_t time;
    State state;
    Reason reason;
    char *actor;
} Change;

typedef LIST_OF(Change) ChangeList;

void change_list_done(ChangeList *list);
json_t *change_to_event(const Change *change);

/* Up to limit changes of one campaign, oldest first: its latest, or those that follow the id after, which may
 * be ABSENT. */
int change_list_latest(Db *db, int64_t campaign_id, int64_t limit, ChangeList *list);
int change_list_after(Db *db, int64_t campaign_id, int64_t after, int64_t limit, ChangeList *list);

/* The id of the change that the campaign's latest count follow; ABSENT if it has no more than those. */
int change_find_before_latest(Db *db, int64_t campaign_id, int64_t count, int64_t *ret_id);

/* Keeps only the campaign's first ten changes, and so many of its latest. */
int change_prune(Db *db, int64_t campaign_id, int64_t latest);
