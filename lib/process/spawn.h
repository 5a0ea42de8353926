/* Starting other programs, always by argument vector. A status is as a shell gives it: the exit
 * code, or 128 plus the signal. To run one to its end, use process/child.h. */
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
    int64_t cores;         /* how many of our CPUs it may run on; 0 for all */
    bool expendable;       /* the kernel is to kill it, not us, when memory runs out */
} Spawn;

/* Starts the program in a session of its own, out of a terminal's reach, with every signal at its
 * default. Returns its id, or a negative errno if it could not be executed. */
pid_t process_spawn(const Spawn *spawn);

/* Returns the status, or a negative errno. process_poll() gives -EAGAIN while it runs; it is for a
 * supervisor, whose own loop watches more than one child. */
int process_wait(pid_t pid);
int process_poll(pid_t pid);

/* Makes a pipe for a child's output. Returns the child's end, or a negative errno. Ours does not block. */
int process_output_pipe(int *ret_ours);

/* The path of another of our programs, which are installed side by side. */
char *process_sibling(const char *name);
