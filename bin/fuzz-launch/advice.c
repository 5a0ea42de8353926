#include "advice.h"

#include "base/quantity.h"
#include "base/text.h"
#include "levers.h"
#include "policy/lever.h"

/* An attempt adds an eighth to its target's time so far. Young targets change fast, and are looked at often.
 */
#define AGE_PER_LENGTH 8
#define LENGTH_MIN SECOND

/* Less CPU time than this says nothing of a build. */
#define AGE_MEASURED (400 * MSEC)

/* The part of a target's time that its other variants get, beside the one that explores. They get more once
 * exploring has dried up, when the second half of its last attempt has added no more than DRY_GROWTH to the
 * edges. */
#define OTHERS_PART 0.15
#define OTHERS_PART_WHEN_DRY 0.4

/* Fork mode does up to this much fewer executions, and after each failure has to merge and start a job. */
#define FORK_LOSS 0.23
#define FORK_RESTART_TIME (200 * MSEC)

enum {
    /* So loading the corpus takes a tenth of an attempt at most, or a quarter of the few that others get. */
    EXPLORER_RELOADS = 10,
    OTHERS_RELOADS = 4,
    /* How often a target fails is judged by its last so many failures. */
    FAILURES_JUDGED = 5,
};

/* Orders builds by what their sanitizers cost. */
static int slowness(const Candidate *candidate) {
    int sum = candidate->sanitizers != 0 ? 2 : 1;
    sum += candidate->sanitizers & SANITIZER_UNDEFINED ? 1 : 0;
    sum += candidate->sanitizers & SANITIZER_ADDRESS ? 2 : 0;
    sum += candidate->sanitizers & (SANITIZER_MEMORY | SANITIZER_THREAD) ? 4 : 0;
    return sum;
}

const char *candidate_problem(const Situation *situation, const Candidate *candidate) {
    const History history = history_of_build(&situation->history, situation->stamp);

    LIST_FOREACH (effort, &history)
        if (streq(effort->variant, candidate->name) && effort->campaign_id == situation->campaign_id &&
            (effort->levers & ~LEVER_BIT(LEVER_ENGINE)) == 0)
            return effort->problem;
    return NULL;
}

/* The cheapest candidate that works, and is not of the engine to avoid. NULL if there is none. */
static const Candidate *cheapest(const Situation *situation, EngineKind avoided) {
    const Candidate *best = NULL;

    for (size_t i = 0; i < situation->candidate_count; i++) {
        const Candidate *candidate = &situation->candidates[i];
        if (candidate->engine != avoided && !candidate_problem(situation, candidate) &&
            (!best || slowness(candidate) < slowness(best)))
            best = candidate;
    }
    return best;
}

/* How long a variant runs for each failure, and how long it takes to load its corpus. */
typedef struct Lifespan {
    bool known;
    bool found_bug;
    int64_t life;
    int64_t reload_time;
} Lifespan;

static Lifespan lifespan_of(const History *history, const Candidate *candidate, int64_t campaign_id) {
    int64_t failures = 0, run_time = 0;
    Lifespan span = { 0 };

    LIST_FOREACH (effort, history) {
        if (!streq(effort->variant, candidate->name) ||
            (campaign_id != ABSENT && effort->campaign_id != campaign_id))
            continue;
        if (failures < FAILURES_JUDGED) {
            failures += effort->failures;
            run_time += effort->run_time;
            span.found_bug |= effort->new_bugs > 0 && effort->failures < FAILURES_JUDGED;
        }
        if (span.reload_time == 0 && !effort->forked)
            span.reload_time = MAX(effort->reload_time, 0);
    }
    span.known = failures >= FAILURES_JUDGED;
    span.life = span.known ? run_time / failures : 0;
    return span;
}

static bool fork_mode_wins(const Situation *situation, const History *history, const Candidate *candidate) {
    const Lifespan span = lifespan_of(history, candidate, situation->campaign_id);
    return situation->keep_going && span.known &&
           (double) (span.reload_time + situation->restart_time - FORK_RESTART_TIME) >
               FORK_LOSS * (double) span.life;
}

/* A death costs the report and the reload, so such a target spends most of its time on those. */
static bool is_dying(const Situation *situation, const History *history, const Candidate *explorer) {
    const Lifespan span = lifespan_of(history, explorer, ABSENT);
    return situation->has_known_bug && span.known && !span.found_bug &&
           span.life < SECOND + 2 * span.reload_time;
}

/* An attempt that a finding has cut short counts in full. Otherwise a variant that fails at once would be
 * started over and over, to make up its time. One that has found a new bug is free. */
static int64_t time_served(const History *history, const Candidate *candidate) {
    int64_t sum = 0;
    LIST_FOREACH (effort, history)
        if (streq(effort->variant, candidate->name) && effort->new_bugs == 0)
            sum += effort->failures > 0 ? MAX(effort->run_time, effort->planned) : effort->run_time;
    return sum;
}

/* A plain build for another engine is left to the lever. */
static bool has_own_turns(const Situation *situation, const Candidate *candidate, const Candidate *explorer) {
    return candidate != explorer && !candidate_problem(situation, candidate) &&
           (!explorer || candidate->sanitizers != 0 || candidate->engine == explorer->engine);
}

/* The least served of the candidates beside the explorer, which may be NULL. */
static const Candidate *next_other(const Situation *situation, const History *history,
                                   const Candidate *explorer) {
    const Candidate *next = NULL;

    for (size_t i = 0; i < situation->candidate_count; i++) {
        const Candidate *candidate = &situation->candidates[i];
        if (has_own_turns(situation, candidate, explorer) &&
            (!next || time_served(history, candidate) < time_served(history, next)))
            next = candidate;
    }
    return next;
}

static bool has_dried_up(const History *history) {
    LIST_FOREACH (effort, history)
        if (effort->kept != ABSENT && effort->failures == 0)
            return effort->new_edges != ABSENT &&
                   (double) effort->late_edges <= DRY_GROWTH * (double) MAX(effort->edges, 0);
    return false;
}

static bool others_are_due(const Situation *situation, const History *history, const Candidate *explorer) {
    int64_t others = 0, all = 0;

    for (size_t i = 0; i < situation->candidate_count; i++) {
        const Candidate *candidate = &situation->candidates[i];
        all += time_served(history, candidate);
        others += has_own_turns(situation, candidate, explorer) ? time_served(history, candidate) : 0;
    }
    return (double) others <= (has_dried_up(history) ? OTHERS_PART_WHEN_DRY : OTHERS_PART) * (double) all;
}

static Trend trend_of(const Situation *situation, const History *history, const Candidate *explorer) {
    if (is_dying(situation, history, explorer))
        return TREND_DYING;
    if (history->count == 0 || history->items[0].age < AGE_MEASURED)
        return TREND_NEW;
    if (history_yield(history) < 0)
        return TREND_UNMEASURED;
    return history_is_on_plateau(history) ? TREND_PLATEAU : TREND_GROWING;
}

/* The candidate whose attempt has just failed to start with levers, and is to be tried without; or NULL. */
static const Candidate *to_try_bare(const Situation *situation, const History *history) {
    const Effort *last = history->count > 0 ? history->items : NULL;

    if (!last || !last->problem || last->reload_time != ABSENT ||
        (last->levers & ~LEVER_BIT(LEVER_ENGINE)) == 0)
        return NULL;
    for (size_t i = 0; i < situation->candidate_count; i++)
        if (streq(situation->candidates[i].name, last->variant))
            return &situation->candidates[i];
    return NULL;
}

static const Candidate *advise_by_yield(const Situation *situation, const History *history, Advice *advice) {
    const Candidate *explorer = cheapest(situation, ENGINE_KIND_COUNT) ?: situation->candidates;
    const Candidate *rival = cheapest(situation, explorer->engine);
    const Candidate *other = next_other(situation, history, explorer);
    const unsigned free_levers =
        (explorer->levers | (rival ? LEVER_BIT(LEVER_ENGINE) : 0)) & situation->levers;

    advice->trend = trend_of(situation, history, explorer);
    advice->yield = advice->trend == TREND_NEW ? ABSENT : history_yield(history);
    const Candidate *bare = to_try_bare(situation, history);
    if (bare)
        return bare;
    const LeverChoice levers =
        levers_choose(&situation->history, free_levers, advice->trend == TREND_PLATEAU);
    if (other && others_are_due(situation, history, explorer)) {
        advice->levers = levers.kept & levers.usable & other->levers &
                         (has_dried_up(history) ? ~LEVERS_THAT_NARROW : LEVERS_ALL);
        advice->reloads = OTHERS_RELOADS;
        return other;
    }
    const unsigned wanted = (levers.kept ^ levers.tried) & levers.usable;
    const Candidate *chosen = rival && (wanted & LEVER_BIT(LEVER_ENGINE)) ? rival : explorer;
    advice->kept = levers.kept;
    advice->tried = levers.tried;
    advice->levers = wanted & (chosen->levers | LEVER_BIT(LEVER_ENGINE));
    return chosen;
}

Advice advise(const Situation *situation) {
    const History history = history_of_build(&situation->history, situation->stamp);
    Advice advice = { .kept = ABSENT, .length = ABSENT, .reloads = EXPLORER_RELOADS, .yield = ABSENT };

    advice.age = history.count > 0 ? history.items[0].age : 0;
    const Candidate *chosen = situation->policy == POLICY_YIELD
                                  ? advise_by_yield(situation, &history, &advice)
                                  : next_other(situation, &history, NULL);
    chosen = chosen ?: situation->candidates;
    advice.candidate = (size_t) (chosen - situation->candidates);
    advice.secondary = chosen != (cheapest(situation, ENGINE_KIND_COUNT) ?: chosen);
    advice.carry_on = fork_mode_wins(situation, &history, chosen);
    /* The end of an attempt is also when its new inputs are checked under the other variants. */
    if (situation->policy == POLICY_YIELD || chosen->name[0] != '\0')
        advice.length = MIN(MAX(advice.age / AGE_PER_LENGTH, LENGTH_MIN), LENGTH_MAX);
    return advice;
}
