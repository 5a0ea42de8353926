#include "outcome.h"

#include <signal.h>

#include "process/status.h"

/* libFuzzer's exit statuses. We need them when its last output was lost with a docker client. */
enum {
    STATUS_INTERRUPTED = 72,
    STATUS_FINDING = 77,
};

Reason outcome_classify(Reason intent, const Ending *ending, const Signs *signs, bool saved) {
    const bool failed = ending->status != 0;
    const bool found = failed && signs->artifact[0] != '\0';

    /* The gentle signal does not end a hung target. Its timeout does, and that is a finding. */
    if (intent != REASON_NONE)
        return (intent == REASON_RECYCLED || intent == REASON_SWITCHED) && found ? REASON_FINDING : intent;
    if (failed && signs->misconfigured)
        return REASON_START_FAILED;
    if (found)
        return REASON_FINDING;
    if (ending->cut_off || ending->status == ABSENT)
        return REASON_INTERRUPTED;
    /* An engine that someone else has stopped prints the same last lines as at its limit, so this comes
     * first. */
    if (signs->interrupted || ending->status == STATUS_INTERRUPTED ||
        ending->status == EXIT_SIGNAL + SIGTERM || ending->status == EXIT_SIGNAL + SIGINT)
        return REASON_INTERRUPTED;
    /* In fork mode the status is the last worker's, and says nothing of the whole. */
    if (signs->limit_reached)
        return REASON_COMPLETED;
    if (failed && ending->oom_killed)
        return REASON_OOM_KILLED;
    if (ending->status == EXIT_SIGNAL + SIGKILL)
        return REASON_ERROR;
    if ((failed && saved) || (signs->alive && ending->status == STATUS_FINDING))
        return REASON_FINDING;
    if (!signs->alive)
        return REASON_START_FAILED;
    return failed ? REASON_ERROR : REASON_EARLY_EXIT;
}

static Step retry(const Outcome *outcome) {
    if (outcome->retries_left <= 0)
        return (Step){ .crashed = true, .next = STATE_FAILED, .reason = REASON_MAX_RETRIES_EXCEEDED };

    int64_t delay = BACKOFF_FIRST;
    for (int64_t i = 0; i < outcome->retries_spent && delay < BACKOFF_MAX; i++)
        delay *= 2;
    return (Step){
        .crashed = true, .next = STATE_RESTARTING, .spends_retry = true, .delay = MIN(delay, BACKOFF_MAX)
    };
}

Step outcome_decide(const Outcome *outcome) {
    const Reason reason = outcome->reason;
    const State next = outcome->ends_turn ? STATE_QUEUED : STATE_RESTARTING;
    const Step free_retry = { .crashed = true,
                              .next = next,
                              .delay = outcome->ends_turn ? 0 : BACKOFF_FIRST };

    if (outcome->avoidable)
        return (Step){ .crashed = true, .next = STATE_RESTARTING };
    switch (reason) {
    case REASON_FINDING:
        return outcome->keep_going && !outcome->recurs ? free_retry : retry(outcome);
    case REASON_STALLED:
        return free_retry;
    case REASON_OOM_KILLED:
    case REASON_EARLY_EXIT:
    case REASON_ERROR:
        return retry(outcome);
    case REASON_NONE:
    case REASON_INTERRUPTED:
    case REASON_RECYCLED:
    case REASON_RELOADED:
        return (Step){ .next = STATE_RESTARTING, .reason = reason };
    case REASON_SWITCHED:
        return (Step){ .next = next, .reason = reason };
    case REASON_YIELDED:
    case REASON_SHUTDOWN:
        return (Step){ .next = STATE_QUEUED, .reason = reason };
    case REASON_PAUSED:
        return (Step){ .next = STATE_PAUSED, .reason = reason };
    case REASON_COMPLETED:
    case REASON_STOPPED:
    case REASON_DURATION_REACHED:
        return (Step){ .next = STATE_COMPLETED, .reason = reason };
    case REASON_START_FAILED:
    case REASON_MAX_RETRIES_EXCEEDED:
    case REASON_COUNT:
        break;
    }
    return (Step){ .next = STATE_FAILED, .reason = reason };
}
