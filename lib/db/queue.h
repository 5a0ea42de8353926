/* The crashes that wait for triage. Each waits in a lane; see db/lane.h. */
#pragma once

#include "db/db.h"
#include "event/event.h"

/* For crash_record(). Puts the crash in the lane for its target, its kind and its first bytes. */
int queue_add(Db *db, int64_t crash_id, const char *target, Kind kind, const char *path);

/* Moves a waiting crash to a lane, and stores the engine's report of it, which may be NULL. */
int queue_set_sorted(Db *db, int64_t crash_id, int64_t lane_id, const char *report);

/* Marks the crashes in a lane to be sorted again. */
int queue_unsort(Db *db, int64_t lane_id);

int queue_count_in_lane(Db *db, int64_t lane_id, int64_t *ret_count);

/* Counts the waiting crashes that were deferred at most max_tries times. Leaves out the targets in
 * except, which may be NULL. */
int queue_length(Db *db, int64_t max_tries, const Strv *except, int64_t *ret_count);

int queue_count_of_campaign(Db *db, int64_t campaign_id, int64_t *ret_count);
int queue_count_unreproduced(Db *db, int64_t *ret_count);

/* Makes every deferred crash due now. */
int queue_hurry(Db *db);

/* After a replay without a verdict: the crash is tried again once delay has passed. */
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

/* Of the crashes with this one's target and kind that did not reproduce, keeps the files of the newest
 * keep, and marks the others for removal. */
int queue_retire_unreproduced(Db *db, int64_t crash_id, int64_t keep);
