/* A campaign's states and the moves between them, and why attempts and campaigns end.
 * The names are stored and published; fuzzpipe(7) explains them. */
#pragma once

#include <stdbool.h>

typedef enum State {
    STATE_QUEUED,
    STATE_STARTING,
    STATE_RUNNING,
    STATE_PAUSED,
    STATE_CRASHED,
    STATE_RESTARTING,
    STATE_COMPLETED,
    STATE_FAILED,
    STATE_COUNT,
} State;

typedef enum Reason {
    REASON_NONE,
    /* The engine ended by itself. */
    REASON_FINDING,
    REASON_COMPLETED,
    REASON_OOM_KILLED,
    REASON_EARLY_EXIT,
    REASON_ERROR,
    REASON_START_FAILED,
    REASON_INTERRUPTED,
    /* We ended it. */
    REASON_STALLED,
    REASON_RECYCLED,
    REASON_RELOADED,
    REASON_SWITCHED,
    REASON_YIELDED,
    REASON_PAUSED,
    REASON_SHUTDOWN,
    REASON_STOPPED,
    REASON_DURATION_REACHED,
    /* Of campaigns only. */
    REASON_MAX_RETRIES_EXCEEDED,
    REASON_COUNT,
} Reason;

/* What a campaign's launcher is asked to do. A request overrules those that stand before it in this list. */
typedef enum Request {
    REQUEST_NONE,
    REQUEST_YIELD,
    REQUEST_PAUSE,
    REQUEST_STOP,
    REQUEST_COUNT,
} Request;

/* Each ends with NULL. The name of REASON_NONE and of REQUEST_NONE is empty. */
extern const char *const state_names[STATE_COUNT + 1];
extern const char *const reason_names[REASON_COUNT + 1];
extern const char *const request_names[REQUEST_COUNT + 1];

bool state_is_final(State state);
bool state_may_move(State from, State to);

/* Whether a campaign in that state has nothing left to do about the request. */
bool request_is_met(Request request, State state);
