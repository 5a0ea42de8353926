/* The table lane. Crashes that wait for triage and are likely to be of one bug share a lane, and lanes take
 * turns, so a flood crowds only its own.
 *
 * A crash starts in the lane for its target, its kind and its first bytes. If the engine has printed a report
 * of it, it moves to the lane for that report, which remembers what replays have made of such reports. */
#pragma once

#include "db/db.h"

enum {
    LANES_BY_START = 64 /* for each target and kind; their hints are below this */
};

typedef struct Lane {
    int64_t id;
    char *target;
    char *kind;
    int64_t hint; /* what its crashes share, as a number */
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

/* Gives the lane with the target, kind and hint of wanted. A new one also gets its reports' fields. */
int lane_find(Db *db, const Lane *wanted, Lane *lane);

/* Stores what changes: its turn, and what replays have shown. */
int lane_save(Db *db, const Lane *lane);

/* Those in which a crash is due: it is not put off, and it has been sorted or is the first of its kind.
 * Passes over the targets in except, and the crashes whose ids are in busy. */
int lane_list_waiting(Db *db, const Strv *except, const Strv *busy, LaneList *list);

/* Removes the empty lanes for reports that have had no turn since that time. */
int lane_prune(Db *db, int64_t before);
