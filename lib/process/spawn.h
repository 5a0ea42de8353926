/* Running other programs, always by argument vector. A status is as a shell gives it: the exit
 * code, or 128 plus the signal. */
#pragma once

#include <sys/types.h>

#include "base/buffer.h"
#include "base/strv.h"

/* In Spawn.fds, beside real descriptors. */
enum {
    SPAWN_INHERIT = 0,
    SPAWN_NULL = -1,
    SPAWN_FDS = 4,
};

typedef struct Spawn {
    const Strv *argv;
    const Strv *env;       /* NULL for ours */
    const char *directory; /* NULL for ours */
    int fds[SPAWN_FDS];    /* what becomes the child's 0, 1, 2 and 3 */
    int orphan_signal;     /* what the child gets when we die, if anything */
    bool expendable;       /* the kernel is to kill it, not us, when memory runs out */
} Spawn;

/* Starts the program in a session of its own, out of a terminal's reach, with every signal at its
 * default. Returns its id, or a negative errno if it could not be executed. */
pid_t process_spawn(const Spawn *spawn);

/* Returns the status, or a negative errno. process_poll() gives -EAGAIN while it runs. */
int process_wait(pid_t pid);
int process_poll(pid_t pid);

/* Runs a program to its end, and appends up to 4 MiB of its output to out and of its diagnostics
 * to err, which may be the same or NULL. Returns the status, or a negative errno: -ETIMEDOUT if
 * it had to be killed. */
int process_capture(const Strv *argv, int64_t timeout, Buffer *out, Buffer *err);

/* The path of another of our programs, which are installed side by side. */
char *process_sibling(const char *name);
