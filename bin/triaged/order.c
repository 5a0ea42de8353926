#include "order.h"

#include "base/text.h"
#include "triaged.h"

enum {
    /* If a build has more different reports than this, they probably quote the input. A new report then does
     * not suggest a new bug. */
    SIBLINGS_MAX = 100
};

/* No lane is delayed by more than this. A later time means that the clock has been set back. */
#define LANE_DELAY_MAX (2 * HOUR)

static Urgency urgency_of(const Lane *lane) {
    if (lane->siblings >= SIBLINGS_MAX || (lane->replays > 0 && !lane_is_learning(lane)))
        return URGENCY_ROUTINE;
    if (streq(lane->kind, kind_name(KIND_TIMEOUT)))
        return lane->replays == 0 && !lane->kind_has_bug ? URGENCY_FIRST_TIMEOUT : URGENCY_ROUTINE;
    if (!lane->kind_replayed || (lane->signature && !lane->signature_replayed))
        return URGENCY_NEW_BUG;
    return URGENCY_NEW_LANE;
}

static int64_t due_at(const Lane *lane, int64_t now) {
    return lane->next_at > now + LANE_DELAY_MAX ? 0 : lane->next_at;
}

static bool goes_before(const Lane *a, const Lane *b, int64_t now) {
    if (urgency_of(a) != urgency_of(b))
        return urgency_of(a) < urgency_of(b);
    if (due_at(a, now) != due_at(b, now))
        return due_at(a, now) < due_at(b, now);
    return a->oldest_id < b->oldest_id;
}

NextCrash order_choose(const LaneList *lanes, int64_t now) {
    const Lane *best = NULL;

    LIST_FOREACH (lane, lanes)
        if (!best || goes_before(lane, best, now))
            best = lane;
    if (!best)
        return (NextCrash){ .urgency = URGENCY_NONE };
    /* Alternate between the oldest, which must not wait for ever, and the newest, which may be a new bug. */
    return (NextCrash){ urgency_of(best), best, best->replays % 2 == 0 ? best->oldest_id : best->newest_id };
}
