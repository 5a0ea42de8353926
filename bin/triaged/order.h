/* Which crash is replayed next. These are pure functions. */
#pragma once

#include "db/lane.h"

/* In the order in which they are taken. A target has only so many of each but the last, so that none of
 * them can keep another waiting for ever. */
typedef enum Urgency {
    URGENCY_NEW_BUG,       /* the first of its target and kind, or with a signature that is new */
    URGENCY_FIRST_TIMEOUT, /* of a target that has no such bug */
    URGENCY_NEW_LANE,      /* likely a duplicate, but its lane is not known yet */
    URGENCY_ROUTINE,       /* lanes take turns with each other, and with the work on examples */
    URGENCY_NONE,
} Urgency;

typedef struct Choice {
    Urgency urgency;
    const Lane *lane;
    int64_t crash_id;
} Choice;

Choice order_choose(const LaneList *lanes, int64_t now);
