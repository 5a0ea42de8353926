/* A traced process of a harness, which runs the inputs that we hand it, one at a time. A seccomp filter
 * stops it between two inputs; see protocol.h for how each engine does that. */
#pragma once

#include "base/strv.h"
#include "tables.h"

typedef struct Protocol Protocol;
typedef struct ForkServer ForkServer;

/* The program that is measured. */
typedef struct Harness {
    Strv command; /* the binary's path and its arguments */
    const Protocol *protocol;
    bool persistent; /* AFL++: it has __AFL_LOOP() */
    bool deferred;   /* AFL++: it has __AFL_INIT() */
    int64_t loop;    /* AFL++: where __AFL_LOOP() is, from breakpoint_locate() */
} Harness;

static inline void harness_done(Harness *harness) {
    strv_done(&harness->command);
}

typedef struct Tracee {
    const Harness *harness;
    pid_t pid;    /* 0 if there is no process */
    pid_t waiter; /* after TRACEE_WAITING, the process that waits: that one, or a child of it */
    int input, output;
    int memory;
    ForkServer *server; /* AFL++'s */
    unsigned room;      /* how many more inputs it may be given */
    unsigned fed;       /* how many it has been given */
    bool ready;         /* it has got through its start-up */
    bool stale;         /* it may have loaded a module since we last looked */
    bool reused;        /* the last input has run in a process that had run another */
    bool strays;        /* it has counted in AFL++'s map where no guard points */
    size_t tables_at_start;
    Tables tables;
    int status; /* after TRACEE_ENDING, as waitpid() gives it */
} Tracee;

typedef enum TraceeEvent {
    TRACEE_BUSY,
    TRACEE_STARTING, /* only from a protocol: the engine is about to clear what the start-up has counted */
    TRACEE_WAITING,  /* for an input; the tables are those of the last one */
    TRACEE_ENDING,   /* the tables are as far as it got */
    TRACEE_GONE,     /* before we could read them */
} TraceeEvent;

/* The process takes up to room inputs. Borrows harness. */
int tracee_start(Tracee *tracee, const Harness *harness, unsigned room, Error *error);

/* Whether pid is the process, or one in which it may run its inputs. */
bool tracee_owns(const Tracee *tracee, pid_t pid);

/* Takes what waitpid() has said of such a pid. Returns a TraceeEvent or a negative errno. */
int tracee_handle(Tracee *tracee, pid_t pid, int status, ImageCache *images, Error *error);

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
