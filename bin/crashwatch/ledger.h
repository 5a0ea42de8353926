/* The files that are in the directories: which have been reported, and which wait to be examined.
 * A file that goes is forgotten, so the ledger is never larger than the directories. */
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

typedef struct Ledger {
    Directory *directories;
    size_t count;
    FileQueue ready;    /* to be examined in turn, a step each */
    FileQueue waiting;  /* unfinished when last examined */
    int64_t retry_at;   /* no waiting file is due before this */
    int64_t wait_until; /* when to give up on files that are unfinished */
    int64_t read_until; /* and on large ones that are not yet read through */
    bool unreadable;    /* some file could not be read */
} Ledger;

typedef enum Scan {
    SCAN_CHANGES,  /* queue what is new or has changed */
    SCAN_BASELINE, /* remember what is there, and report it only once it changes */
    SCAN_ALL,      /* events were lost: queue everything, and forget what they had said */
} Scan;

Ledger *ledger_new(const Strv *paths);
Ledger *ledger_free(Ledger *ledger);
DEFINE_CLEANUP(Ledger *, ledger_free)

/* Brings one directory up to date. Returns 0, or the negative errno that left it empty. */
int ledger_scan(Ledger *ledger, Directory *directory, Scan scan);

/* News of one file: it may have a new content, or has only new attributes, or is gone. */
void ledger_written(Ledger *ledger, Directory *directory, const char *name, Writer writer);
void ledger_touched(Ledger *ledger, Directory *directory, const char *name);
void ledger_removed(Directory *directory, const char *name);

/* The monotonic time at which ledger_step() next has work, or NEVER. */
int64_t ledger_due(const Ledger *ledger);

/* Works for a few milliseconds at most, and writes at most one event. Returns 0, or a negative
 * errno if out cannot be written. */
int ledger_step(Ledger *ledger, FILE *out);
