/* Events, as fuzzpipe-events(5) defines them. */
#pragma once

#include "event/json.h"

/* No writer makes a longer line, and no reader takes one. */
enum {
    EVENT_SIZE_MAX = 1024 * 1024
};

/* In fuzz-launch's output, a line that starts with this byte, ASCII's record separator, is a mark:
 * the rest of it is an event. fuzz-launch lets no such byte of the engine's through. */
enum {
    EVENT_MARK = 0x1e
};

/* What went wrong with an input. */
typedef enum Kind {
    KIND_CRASH,
    KIND_LEAK,
    KIND_TIMEOUT,
    KIND_OOM,
    KIND_SLOW,
    KIND_COUNT,
} Kind;

const char *kind_name(Kind kind);
int kind_from_name(const char *name); /* a Kind, or -ENOENT; takes NULL */

/* How much harm a bug may do. One above SEVERITY_LOW may be a vulnerability. */
typedef enum Severity {
    SEVERITY_LOW,
    SEVERITY_MEDIUM,
    SEVERITY_HIGH,
    SEVERITY_COUNT,
} Severity;

extern const char *const severity_names[SEVERITY_COUNT + 1];

/* A Severity, or -ENOENT. Ignores letter case, and takes NULL. */
int severity_from_name(const char *name);

/* The target, campaign and attempt that an event is about. Each may be NULL or ABSENT. */
typedef struct EventOrigin {
    const char *target;
    int64_t campaign_id;
    int64_t attempt;
} EventOrigin;

/* origin may be NULL. */
json_t *event_new(const char *name, int64_t time, const EventOrigin *origin);

/* The result borrows from event. */
EventOrigin event_origin(const json_t *event);
