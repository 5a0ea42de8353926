#include "levers.h"

#include "base/alloc.h"
#include "base/quantity.h"
#include "policy/lever.h"

/* These pay on most targets, and so are kept until a trial without them does better. */
#define KEPT_AT_FIRST (LEVER_BIT(LEVER_DICTIONARY) | LEVERS_THAT_NARROW)

/* The nearest effort before that index that was the explorer's; history->count if there is none. */
static size_t exploring_from(const History *history, size_t index) {
    while (index < history->count && history->items[index].kept == ABSENT)
        index++;
    return index;
}

static double rate(const Effort *effort) {
    return effort_worth(effort) / (double) MAX(effort->cpu_time, 1);
}

static bool trial_has_paid(const History *history, size_t index) {
    const Effort *trial = &history->items[index];
    const size_t before = exploring_from(history, index + 1);
    const double to_beat = before < history->count ? rate(&history->items[before]) : 0;
    /* A dictionary only adds to the engine's mutations, and so does no harm where it does not pay. */
    const bool wins_a_tie = trial->tried & trial->kept & ~(int64_t) LEVER_BIT(LEVER_DICTIONARY);

    return !trial->problem && (wins_a_tie ? rate(trial) >= to_beat : rate(trial) > to_beat);
}

/* Any flag may keep an engine from starting, but those that we begin with do not make it use more memory. */
unsigned levers_to_blame(unsigned levers, bool ran_inputs) {
    return ran_inputs ? levers & ~KEPT_AT_FIRST : levers;
}

/* An attempt that has not begun to fuzz is followed by one without levers. If that fails too, they were not
 * to blame. */
static unsigned harmful(const History *all) {
    const History history = history_of_build(all, all->count > 0 ? all->items[0].stamp : "");
    unsigned levers = 0;

    LIST_FOREACH (effort, &history) {
        const bool began = effort->reload_time != ABSENT;
        const unsigned suspects = levers_to_blame((unsigned) effort->levers, began || effort->failures > 0);
        if (effort->problem && (began || (effort > history.items && effort[-1].reload_time != ABSENT)))
            levers |= (suspects & (unsigned) effort->tried) ?: suspects;
    }
    return levers;
}

/* Each trial that has not paid doubles the number of attempts until the lever's next. Returns how many have
 * not paid, or -1 if the next is not due. */
static int failed_trials(const History *history, Lever lever) {
    size_t since = history->count;
    int failures = 0;

    for (size_t i = history->count; i-- > 0;)
        if (history->items[i].tried == LEVER_BIT(lever)) {
            failures = trial_has_paid(history, i) ? 1 : MIN(failures + 1, 16);
            since = i;
        }
    return failures == 0 || since >= (size_t) 4 << failures ? failures : -1;
}

static unsigned next_trial(const History *history, unsigned free_levers) {
    unsigned next = 0;
    int fewest = 0;

    for (Lever lever = 0; lever < LEVER_COUNT; lever++) {
        const int failures = free_levers & LEVER_BIT(lever) ? failed_trials(history, lever) : -1;
        if (failures >= 0 && (next == 0 || failures < fewest)) {
            next = LEVER_BIT(lever);
            fewest = failures;
        }
    }
    return next;
}

LeverChoice levers_choose(const History *history, unsigned free_levers, bool on_plateau) {
    const size_t last = exploring_from(history, 0);
    LeverChoice choice = { .kept = KEPT_AT_FIRST, .usable = free_levers & ~harmful(history) };

    if (last == history->count)
        return choice;
    const Effort *effort = &history->items[last];
    choice.kept = (unsigned) (trial_has_paid(history, last) ? effort->kept ^ effort->tried : effort->kept);
    /* Fork mode is measured by its inputs, of which a value profile always makes many. */
    const unsigned measurable = effort->forked ? ~LEVER_BIT(LEVER_VALUE_PROFILE) : LEVERS_ALL;
    /* A trial needs a usual attempt before it, to be compared with. */
    if (on_plateau && effort->tried == 0)
        choice.tried = next_trial(history, choice.usable & measurable);
    return choice;
}
