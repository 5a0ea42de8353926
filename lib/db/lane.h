/* The table lane. Crashes that wait for triage and probably are the same bug wait in one lane. Triage
 * serves the lanes in rotation, so a flood of one bug delays no other.
 *
 * A crash starts in the lane for its target, its kind and its first bytes. If the engine has printed a report
 * of it, it is then sorted into the lane for that report, which remembers what replays of such crashes found.
 */
#pragma once

#include "db/db.h"

enum {
    LANES_BY_START = 64 /* for each target and kind; their hints are below this */
};

typedef struct Lane {
    int64_t id;
    char *target;
    char *kind;
    int64_t hint; /* a hash of what its crashes have in common */
    int64_t replays;
    int64_t next_at; /* the lane with the earliest goes next */

    /* Of the engine's reports; NULL in a lane by first bytes. */
    char *signature;
    char *shape;
    int64_t build_id;

    /* What replays on the build with this stamp have shown. */
    char *stamp;
    int64_t example_id; /* ABSENT until one has failed */
    int64_t agreements; /* how many led to that example */
    bool mixed;         /* the reports do not tell which example it is */
    int64_t cost;       /* the time of one run */
    int64_t hits;       /* crashes that have come since the reports were trusted */

    /* From lane_list_waiting(). */
    int64_t oldest_id; /* of the crashes that are due */
    int64_t newest_id;
    bool kind_replayed;      /* in any lane of its target */
    bool signature_replayed; /* likewise */
    bool kind_has_bug;       /* its target has an open example of that kind */
    int64_t siblings;        /* the lanes for reports of its target and build that have had a replay */
} Lane;

typedef LIST_OF(Lane) LaneList;

void lane_done(Lane *lane);
void lane_list_done(LaneList *list);

int lane_get(Db *db, int64_t id, Lane *lane);

/* Gives the lane with the target, kind and hint of wanted. If there is none, creates it, with the
 * signature, shape and build of wanted. */
int lane_find(Db *db, const Lane *wanted, Lane *lane);

/* Stores the fields that change: next_at, the counts, and what replays have shown. */
int lane_save(Db *db, const Lane *lane);

/* The lanes in which a crash is due. A crash is due if it is not deferred, and either has been sorted or
 * is of a kind that was never replayed for its target. Leaves out the targets in except, and the crashes
 * whose ids are in busy. */
int lane_list_waiting(Db *db, const Strv *except, const Strv *busy, LaneList *list);

/* Removes the lanes for reports that are empty and have not been served since that time. */
int lane_prune(Db *db, int64_t before);
