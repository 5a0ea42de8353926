/* Why an attempt ended, and what its campaign does next. Both are pure functions. */
#pragma once

#include "engine/engine.h"
#include "policy/state.h"
#include "runner/runner.h"

#define BACKOFF_FIRST SECOND
#define BACKOFF_MAX MINUTE

/* intent is why we asked it to end, if we did; saved, whether it has written an artifact, new or not. */
Reason outcome_classify(Reason intent, const Ending *ending, const Signs *signs, bool saved);

typedef struct Outcome {
    Reason reason;
    bool keep_going;
    bool recurs;    /* a finding that the next start would meet again at once */
    bool avoidable; /* a failure of the attempt's variant or levers, which the next can do without */
    bool ends_turn; /* each attempt is a turn */
    int64_t retries_left;
    int64_t retries_spent;
} Outcome;

typedef struct Step {
    bool crashed; /* it passes through that state first */
    State next;
    Reason reason; /* for the move to next */
    bool spends_retry;
    int64_t delay; /* before the next attempt */
} Step;

Step outcome_decide(const Outcome *outcome);
