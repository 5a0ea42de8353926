#include "order.h"

#include "base/text.h"
#include "triaged.h"

enum {
    /* A build with more kinds of report than this has the input in them, and a new kind is no news. */
    SIBLINGS_MAX = 100
};

/* A lane is never put this far back, unless the clock was. */
#define TURN_MAX (2 * HOUR)

static Urgency urgency_of(const Lane *lane) {
    if (lane->siblings >= SIBLINGS_MAX || (lane->replays > 0 && !lane_is_learning(lane)))
        return URGENCY_ROUTINE;
    if (streq(lane->kind, kind_name(KIND_TIMEOUT)))
        return lane->replays == 0 && !lane->kind_has_bug ? URGENCY_FIRST_TIMEOUT : URGENCY_ROUTINE;
    if (!lane->kind_replayed || (lane->signature && !lane->signature_replayed))
        return URGENCY_NEW_BUG;
    return URGENCY_NEW_LANE;
}

static int64_t turn_of(const Lane *lane, int64_t now) {
    return lane->next_at > now + TURN_MAX ? 0 : lane->next_at;
}

static bool goes_before(const Lane *a, const Lane *b, int64_t now) {
    if (urgency_of(a) != urgency_of(b))
        return urgency_of(a) < urgency_of(b);
    if (turn_of(a, now) != turn_of(b, now))
        return turn_of(a, now) < turn_of(b, now);
    return a->oldest_id < b->oldest_id;
}

Choice order_choose(const LaneList *lanes, int64_t now) {
    const Lane *best = NULL;

    LIST_FOREACH (lane, lanes)
        if (!best || goes_before(lane, best, now))
            best = lane;
    if (!best)
        return (Choice){ .urgency = URGENCY_NONE };
    /* The newest may be a bug that came late, and the oldest must not wait for ever. */
    return (Choice){ urgency_of(best), best, best->replays % 2 == 0 ? best->oldest_id : best->newest_id };
}
