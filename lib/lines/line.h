/* One line of a fuzzer's output, as an engine's parser gets it. */
#pragma once

#include "base/span.h"

/* Where a line's time comes from, which decides whether a rate may be computed from it. */
typedef enum Timing {
    TIMING_NONE,    /* when we read it from a file, which says nothing of when it was written */
    TIMING_ARRIVAL, /* when it came through a pipe: right unless it was part of a backlog */
    TIMING_SECONDS, /* a stamp in whole seconds */
    TIMING_EXACT,   /* a finer stamp */
} Timing;

typedef struct Moment {
    int64_t time;
    Timing timing;
} Moment;

static inline bool moment_is_stamped(Moment moment) {
    return moment.timing >= TIMING_SECONDS;
}

typedef struct LogLine {
    Span text; /* without prefixes, escape sequences or line end */
    Moment moment;
    bool transient; /* text is gone after this line; otherwise it lasts to the end of the read */
} LogLine;
