/* The one way to run a child: read its output, hold it to a deadline, end it, and say how it ended.
 *
 * A child that has to be ended gets SIGTERM, as does its process group, and SIGKILL once its grace is over.
 * Most callers need only child_run(). One that judges the child while it runs takes the steps itself:
 * child_start(), child_wait() in a loop, and child_finish(). */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/quantity.h"
#include "process/spawn.h"

#define CHILD_GRACE (5 * SECOND)
#define CHILD_CAPTURE_MAX ((size_t) (4 * MIB))

/* fuzz-exec needs longer. It kills its target at once, but must then remove the container, and a busy Docker
 * may be slow. */
#define FUZZ_EXEC_GRACE MINUTE

/* Where output goes: into a buffer, to a function, or both. With neither, Spawn.fds decides. */
typedef struct Sink {
    Buffer *buffer;
    size_t limit;   /* of the buffer's size */
    bool keeps_end; /* past the limit, the start is dropped and not the end */
    void (*receive)(void *context, const char *data, size_t size);
    void *context;
} Sink;

/* A field that is left zero is not used. */
typedef struct ChildOptions {
    Spawn spawn;
    const Buffer *input; /* its standard input */
    Sink out;
    Sink err;
    bool merges_err; /* its standard error goes to out too */
    int64_t timeout;
    int64_t grace;    /* by default one of the two above, by the program's name */
    int signals;      /* from signals_open(); a request to stop then ends the child */
    bool leaves_none; /* at its end, all that it has started is killed */
} ChildOptions;

typedef enum ChildCause {
    CHILD_EXITED,      /* by itself, or by a signal that was not ours */
    CHILD_NOT_STARTED, /* the status is a negative errno */
    CHILD_TIMED_OUT,
    CHILD_STOPPED,   /* we were asked to stop */
    CHILD_CUT_SHORT, /* child_finish() was called while it ran */
} ChildCause;

typedef struct ChildEnd {
    ChildCause cause;
    int status; /* as a shell gives it */
    int64_t timeout;
} ChildEnd;

ChildEnd child_run(const ChildOptions *options);

/* The status of a child that has exited, or else a negative errno: -ETIMEDOUT, -ECANCELED if it was
 * stopped or cut short, or why it did not start. */
int child_status(ChildEnd end);

/* 0 for a child that has exited with 0. Otherwise says what became of the command called name, and returns
 * the errno of child_status(), or -EIO for another status. */
int child_check(ChildEnd end, const char *name, Error *error);

/* child_run() for a short command. Appends its output to out and its diagnostics to err, up to
 * CHILD_CAPTURE_MAX each. They may be the same or NULL. Returns as child_status() does. */
int child_capture(const Strv *argv, int64_t timeout, Buffer *out, Buffer *err);

typedef struct Child {
    pid_t pid;
    int status;   /* -EAGAIN while it runs */
    bool stopped; /* we have been asked to stop */

    /* Private. */
    ChildOptions options;
    int64_t deadline;
    int pidfd;
    int pipes[2]; /* for out and err; -1 once closed */
} Child;

/* Returns 0, after which child_finish() is due, or a negative errno. */
int child_start(Child *child, const ChildOptions *options);

/* The same for a child that has been spawned already, and so without leaves_none. Takes over output, a pipe
 * that does not block, and reads it into options->out. If it fails, it has killed the child. */
int child_adopt(Child *child, pid_t pid, int output, const ChildOptions *options);

/* Waits for output, a signal or the child's end, for at most so many milliseconds. Returns whether the child
 * is to run on: it has not ended, its timeout has not passed, and we have not been asked to stop. */
bool child_wait(Child *child, int timeout);

/* Repeats that until it returns false, or the monotonic deadline has passed. */
void child_wait_until(Child *child, int64_t deadline);

/* Ends the child if it still runs, reads the rest of its output, and closes all. */
ChildEnd child_finish(Child *child);
