/* When a target is stuck: a known bug ends most of its runs, or its campaign has dried up. fuzzctl(1) has the
 * rule in words, and campaign/advice.h says what to do. */
#pragma once

#include "db/attempt.h"
#include "db/campaign.h"

typedef enum StuckCause {
    STUCK_NOT,
    STUCK_DYING,
    STUCK_DRY,
} StuckCause;

typedef struct Stuck {
    StuckCause cause;

    /* STUCK_DYING, of the target's latest runs. */
    int64_t bug_id; /* that most of its latest findings belong to */
    int64_t runs;
    int64_t failures; /* the runs that a finding has ended */
    int64_t life;     /* the run time for each of those */

    /* STUCK_DRY, of the last part of the campaign's run time. */
    int64_t dry_time;  /* that part */
    int64_t dry_since; /* when it began */
    int64_t new_edges; /* that it has added */
} Stuck;

/* campaign is the target's latest, and builds is its attempt_list_distinct(). */
int stuck_judge(Db *db, const Campaign *campaign, const AttemptList *builds, Stuck *ret_stuck);
