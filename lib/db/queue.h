/* The crashes that wait for triage. Each waits in a lane; see db/lane.h. */
#pragma once

#include "db/db.h"
#include "event/event.h"

/* For crash_record(). It waits with those of its target and kind that start with the same bytes. */
int queue_add(Db *db, int64_t crash_id, const char *target, Kind kind, const char *path);

/* Notes that the engine's report of a waiting crash, which may be NULL, has been read, and its lane. */
int queue_set_sorted(Db *db, int64_t crash_id, int64_t lane_id, const char *report);

/* Has those that wait in a lane sorted again. */
int queue_unsort(Db *db, int64_t lane_id);

int queue_count_in_lane(Db *db, int64_t lane_id, int64_t *ret_count);

/* How many wait, of those that have been put off no more than max_tries times. except may be NULL. */
int queue_length(Db *db, int64_t max_tries, const Strv *except, int64_t *ret_count);

int queue_count_unreproduced(Db *db, int64_t *ret_count);

/* Makes all that were put off due now. */
int queue_hurry(Db *db);

/* A replay that told nothing: the crash waits for delay, and then is tried again. */
int queue_defer(Db *db, int64_t crash_id, int64_t delay, const char *problem);

typedef struct Triaged {
    const char *verdict;
    int64_t example_id; /* ABSENT if it did not reproduce */
    bool unreplayed;
    bool unverified; /* see crash_list_unverified() */
    const char *report;
    const char *likeness;
} Triaged;

/* Gives a crash its verdict, or a new one. */
int queue_finish(Db *db, int64_t crash_id, const Triaged *triaged);

/* Of the crashes with this one's target and kind that did not reproduce, lets all but the newest go. */
int queue_retire_unreproduced(Db *db, int64_t crash_id, int64_t keep);
