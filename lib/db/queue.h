/* The crashes that wait for triage, and the table lane, which orders them.
 *
 * Only a replay tells a new bug from a duplicate, and a flood can come faster than replays. So a
 * crash waits in a lane with those of its target and kind that start with the same bytes, and the
 * lane that has had the least time goes first. A flood then crowds only its own lanes. */
#pragma once

#include "db/db.h"
#include "event/event.h"

/* In the order in which they are taken. A timeout takes minutes to replay. */
typedef enum Urgency {
    URGENCY_NEW_KIND,
    URGENCY_NEW_LANE,
    URGENCY_FIRST_TIMEOUT, /* of a target that has no such bug yet */
    URGENCY_MORE,
    URGENCY_MORE_TIMEOUTS,
    URGENCY_NONE,
} Urgency;

/* For crash_record(). */
int queue_add(Db *db, int64_t crash_id, const char *target, Kind kind, const char *path);

/* Returns the Urgency of the crash that is next, and gives its id. It passes over those of
 * the targets in except. */
int queue_next(Db *db, const Strv *except, int64_t *ret_crash_id);

/* How many wait, of those that have been put off no more than max_tries times. except may be NULL. */
int queue_length(Db *db, int64_t max_tries, const Strv *except, int64_t *ret_count);

int queue_count_unreproduced(Db *db, int64_t *ret_count);

/* Makes all that were put off due now. */
int queue_hurry(Db *db);

/* A replay that told nothing: the crash waits for delay, and then is tried again. */
int queue_defer(Db *db, int64_t crash_id, int64_t spent, int64_t delay, const char *problem);

typedef struct Triaged {
    int64_t spent;
    const char *verdict;
    int64_t example_id; /* ABSENT if it did not reproduce */
    const char *report;
    int64_t duplicates; /* how many files its bug keeps; without a bug, its target and kind */
} Triaged;

int queue_finish(Db *db, int64_t crash_id, const Triaged *triaged);
