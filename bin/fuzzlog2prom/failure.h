/* The text of a failure, gathered line by line in bounded memory. */
#pragma once

#include "base/buffer.h"
#include "base/span.h"
#include "event/event.h"

typedef enum FailureState {
    FAILURE_NONE,
    FAILURE_OPEN,     /* more of its report is to come */
    FAILURE_COMPLETE, /* it waits only to be sent */
} FailureState;

/* How much of what came before a failure's first line belongs to its report. */
enum {
    FAILURE_CONTEXT_SIZE = 4 * 1024,
    FAILURE_RECENT_SIZE = 16 * 1024,
};

/* Start it as { 0 }. */
typedef struct LogFailure {
    FailureState state;
    Kind kind;
    int64_t count;   /* how many failures it stands for; 0 if it has been counted already */
    bool summarised; /* the report has given its own summary */
    char *summary;
    char *artifact;
    Buffer head;   /* the start of the report */
    Buffer recent; /* the latest lines: before a failure its context, in a long report the end */
    bool cut;      /* recent has lost lines */
} LogFailure;

/* Adds a line to the report or, while there is none, to the context of the next. */
void failure_add_line(LogFailure *failure, Span line);

void failure_open(LogFailure *failure, Kind kind, int64_t count, size_t context_size);
void failure_set_summary(LogFailure *failure, Span summary);
void failure_set_artifact(LogFailure *failure, Span path);

json_t *failure_event(LogFailure *failure, int64_t time, const EventOrigin *origin);

/* Forgets the failure and any context. */
void failure_clear(LogFailure *failure);
