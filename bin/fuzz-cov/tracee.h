/* A libFuzzer process that runs the inputs we hand it, one at a time.
 *
 * Its arguments name one file many times over, and a seccomp filter stops it whenever it opens a
 * file. When that is ours, it has finished one input and not begun the next: we read its tables,
 * and change what the file holds. This takes no symbol, no breakpoint and no register. */
#pragma once

#include "base/strv.h"
#include "tables.h"

typedef struct Tracee {
    pid_t pid; /* 0 if there is no process */
    int input, output;
    int memory;
    unsigned room; /* for how many more inputs it has arguments */
    unsigned fed;  /* how many it has been given */
    bool ready;    /* it has got through its start-up */
    bool stale;    /* it may have loaded a module since we last looked */
    size_t tables_at_start;
    Tables tables;
    int status; /* after TRACEE_ENDING, as waitpid() gives it */
} Tracee;

typedef enum TraceeEvent {
    TRACEE_BUSY,
    TRACEE_WAITING, /* for an input; the tables are those of the last one */
    TRACEE_ENDING,  /* the tables are as far as it got */
    TRACEE_GONE,    /* before we could read them */
} TraceeEvent;

/* command is the binary's path and its flags. The process takes up to room inputs. */
int tracee_start(Tracee *tracee, const Strv *command, unsigned room, Error *error);

/* Takes what waitpid() has said of tracee->pid. Returns a TraceeEvent or a negative errno. */
int tracee_handle(Tracee *tracee, int status, ImageCache *images, Error *error);

/* Takes what waitpid() has said of any other thread or process, and lets it continue. */
void tracee_continue(pid_t pid, int status);

/* After TRACEE_WAITING. */
int tracee_feed(Tracee *tracee, const void *data, size_t size, Error *error);

/* After the first TRACEE_WAITING: how many of the engine's counters are in none of the tables, or ABSENT. */
int64_t tracee_unseen_counters(const Tracee *tracee);

/* After TRACEE_ENDING or TRACEE_GONE: how it ended, quoted from its output if that says. */
char *tracee_describe_end(const Tracee *tracee);

/* Kills the process, if there is one, and its process group. */
void tracee_end(Tracee *tracee);
