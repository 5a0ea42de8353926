/* Which crash is replayed next. These are pure functions. */
#pragma once

#include "db/lane.h"

/* Most urgent first. A target can have only a bounded number of crashes in the classes before
 * URGENCY_ROUTINE, so those cannot keep another crash waiting for ever. */
typedef enum Urgency {
    URGENCY_NEW_BUG,       /* the first of its target and kind, or with a signature that is new */
    URGENCY_FIRST_TIMEOUT, /* of a target that has no such bug */
    URGENCY_NEW_LANE,      /* likely a duplicate, but its lane is not known yet */
    URGENCY_ROUTINE,       /* lanes are served in rotation, between jobs on examples */
    URGENCY_NONE,
} Urgency;

typedef struct NextCrash {
    Urgency urgency;
    const Lane *lane;
    int64_t crash_id;
} NextCrash;

NextCrash order_choose(const LaneList *lanes, int64_t now);
