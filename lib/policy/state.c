#include "policy/state.h"

const char *const state_names[STATE_COUNT + 1] = {
    [STATE_QUEUED] = "queued",       [STATE_STARTING] = "starting", [STATE_RUNNING] = "running",
    [STATE_PAUSED] = "paused",       [STATE_CRASHED] = "crashed",   [STATE_RESTARTING] = "restarting",
    [STATE_COMPLETED] = "completed", [STATE_FAILED] = "failed",
};

const char *const reason_names[REASON_COUNT + 1] = {
    [REASON_NONE] = "",
    [REASON_FINDING] = "finding",
    [REASON_COMPLETED] = "completed",
    [REASON_OOM_KILLED] = "oom_killed",
    [REASON_EARLY_EXIT] = "early_exit",
    [REASON_ERROR] = "error",
    [REASON_START_FAILED] = "start_failed",
    [REASON_INTERRUPTED] = "interrupted",
    [REASON_STALLED] = "stalled",
    [REASON_RECYCLED] = "recycled",
    [REASON_RELOADED] = "reloaded",
    [REASON_SWITCHED] = "switched",
    [REASON_YIELDED] = "yielded",
    [REASON_PAUSED] = "paused",
    [REASON_SHUTDOWN] = "shutdown",
    [REASON_STOPPED] = "stopped",
    [REASON_DURATION_REACHED] = "duration_reached",
    [REASON_MAX_RETRIES_EXCEEDED] = "max_retries_exceeded",
};

const char *const request_names[REQUEST_COUNT + 1] = {
    [REQUEST_NONE] = "",
    [REQUEST_YIELD] = "yield",
    [REQUEST_PAUSE] = "pause",
    [REQUEST_STOP] = "stop",
};

#define TO(state) (1U << STATE_##state)
#define TO_END (TO(COMPLETED) | TO(FAILED))
#define TO_WAIT (TO(QUEUED) | TO(PAUSED))

static const unsigned moves[STATE_COUNT] = {
    [STATE_QUEUED] = TO(STARTING) | TO(PAUSED) | TO_END,
    [STATE_STARTING] = TO(RUNNING) | TO(CRASHED) | TO(RESTARTING) | TO_WAIT | TO_END,
    [STATE_RUNNING] = TO(CRASHED) | TO(RESTARTING) | TO_WAIT | TO_END,
    [STATE_PAUSED] = TO(RESTARTING) | TO(QUEUED) | TO_END,
    [STATE_CRASHED] = TO(RESTARTING) | TO_WAIT | TO_END,
    [STATE_RESTARTING] = TO(STARTING) | TO_WAIT | TO_END,
};

bool state_is_final(State state) {
    return moves[state] == 0;
}

bool state_may_move(State from, State to) {
    return moves[from] & (1U << to);
}

bool request_is_met(Request request, State state) {
    return state_is_final(state) || (request == REQUEST_YIELD && state == STATE_QUEUED) ||
           (request == REQUEST_PAUSE && state == STATE_PAUSED);
}
