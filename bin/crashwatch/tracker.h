/* The files that are in the directories: which have been reported, and which wait to be examined.
 * A file that goes is forgotten, so the tracker is never larger than the directories. */
#pragma once

#include <sys/queue.h>

#include "artifact/artifact.h"

#define NEVER INT64_MAX

typedef struct File File;
typedef TAILQ_HEAD(FileQueue, File) FileQueue;

typedef struct Directory {
    char *path;
    void *files; /* a tsearch(3) tree of File, by name */
    /* As the last scan found it: */
    int error; /* a negative errno if it could not be read */
    dev_t device;
    ino_t inode;
    bool is_alias; /* an earlier path leads to the same directory, and reports its files */
} Directory;

typedef struct Tracker {
    Directory *directories;
    size_t count;
    FileQueue ready;    /* to be examined round-robin, a step each */
    FileQueue waiting;  /* unfinished when last examined */
    int64_t retry_at;   /* no waiting file is due before this */
    int64_t wait_until; /* when to give up on files that are unfinished */
    int64_t read_until; /* and on large ones that are not yet read through */
    bool unreadable;    /* some file could not be read */
} Tracker;

typedef enum ScanMode {
    SCAN_CHANGES,  /* queue what is new or has changed */
    SCAN_BASELINE, /* remember what is there, and report it only once it changes */
    SCAN_ALL,      /* events were lost: queue everything, and forget what they had said */
} ScanMode;

Tracker *tracker_new(const Strv *paths);
Tracker *tracker_free(Tracker *tracker);
DEFINE_CLEANUP(Tracker *, tracker_free)

/* Brings one directory up to date. Returns 0, or the negative errno that left it empty. */
int tracker_scan(Tracker *tracker, Directory *directory, ScanMode scan);

/* An event for one file: it may have a new content, or has only new attributes, or is gone. */
void tracker_written(Tracker *tracker, Directory *directory, const char *name, Writer writer);
void tracker_touched(Tracker *tracker, Directory *directory, const char *name);
void tracker_removed(Directory *directory, const char *name);

/* The monotonic time at which tracker_step() next has work, or NEVER. */
int64_t tracker_due(const Tracker *tracker);

/* Works for a few milliseconds at most, and writes at most one event. Returns 0, or a negative
 * errno if out cannot be written. */
int tracker_step(Tracker *tracker, FILE *out);
