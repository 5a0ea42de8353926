/* The command that fuzz-trace runs: its start, its output, its end, and the signals that we get meanwhile. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/error.h"

typedef struct Child {
    pid_t pid;
    bool ended;
    int status;       /* once it has ended, as a shell gives it */
    bool called_hung; /* SIGWINCH has come */
    bool told_to_end; /* SIGTERM, SIGINT or SIGHUP has come, and was passed on */
    int write_error;  /* the negative errno with which our stdout failed */
    bool mid_line;    /* the last byte copied was no newline */
    bool muted;       /* its output is read, and dropped */
    Buffer excerpt;   /* of all that was copied */
    int master, slave, signals;
    sigset_t inherited_mask;
} Child;

/* Makes the terminal and takes over the signals. Call child_done() even if it fails. */
int child_prepare(Child *child, Error *error);
void child_done(Child *child);

/* As fork(). The new process has the signals that we were started with, and dies with us. */
pid_t child_fork(Child *child);

/* Becomes the command. If that fails, says why and returns the status that a shell would give. */
int child_execute(char **argv);

/* Copies output and takes signals, until there was either or timeout milliseconds have passed. */
void child_wait(Child *child, int timeout);

/* The same, and notes the command's end. For when nothing is traced. */
void child_wait_for_end(Child *child, int timeout);

/* Repeats that until the command has ended or the monotonic deadline has come. */
void child_wait_until(Child *child, int64_t deadline);

/* Takes the next wait status of a child or a traced thread, and notes the command's end. Returns false if
 * there is none now. */
bool child_next_change(Child *child, pid_t *ret_tid, int *ret_status);

/* Sends SIGTERM to all our descendants, and gives the command a while to end. What it prints from now on is
 * dropped, since it would be about our signal and not about the hang. */
void child_ask_to_end(Child *child);

/* Kills all that descends from us, and copies the rest of the output. */
void child_finish(Child *child);

/* Writes text of our own among the output, at the start of a line. */
void child_print(Child *child, const char *text);
