/* inotify, made to follow paths and not inodes: it watches each directory, and the way down to it. */
#pragma once

#include "tracker.h"

typedef struct Watch {
    int descriptor;
    Directory *directory;
    char *child; /* on an ancestor of the directory, the next name on the way; else NULL */
} Watch;

/* Start it as { .fd = -1 }. */
typedef struct Watches {
    int fd; /* to poll */
    Watch *items;
    size_t count;
} Watches;

/* Ordered by how much they ask of the caller. */
typedef enum WatchChange {
    WATCH_UNCHANGED,
    WATCH_PATH_MOVED,  /* a path may lead elsewhere now: renew the watches, and scan */
    WATCH_EVENTS_LOST, /* the same, and events were lost */
} WatchChange;

/* Watches what the tracker's paths lead to now. Scan afterwards, for what came in between.
 * Returns 0, or a negative errno if the kernel has run out of what that takes. */
int watches_renew(Watches *watches, const Tracker *tracker);

/* Passes the queued events on to the tracker. */
WatchChange watches_read(const Watches *watches, Tracker *tracker);

void watches_done(Watches *watches);
