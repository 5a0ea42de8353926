/* The command that fuzz-trace runs: its start, its output, its end, and the signals that we get meanwhile. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/error.h"

typedef struct TracedCommand {
    pid_t pid;
    bool ended;
    int status;         /* once it has ended, as a shell gives it */
    bool declared_hung; /* SIGWINCH has come */
    bool told_to_end;   /* SIGTERM, SIGINT or SIGHUP has come, and was passed on */
    int write_error;    /* the negative errno with which our stdout failed */
    bool mid_line;      /* the last byte copied was no newline */
    bool muted;         /* its output is read, and dropped */
    Buffer excerpt;     /* of all that was copied */
    int master, slave, signals;
    sigset_t inherited_mask;
} TracedCommand;

/* Makes the terminal and takes over the signals. Call traced_done() even if it fails. */
int traced_prepare(TracedCommand *command, Error *error);
void traced_done(TracedCommand *command);

/* As fork(). The new process has the signals that we were started with, and dies with us. */
pid_t traced_fork(TracedCommand *command);

/* Becomes the command. If that fails, says why and returns the status that a shell would give. */
int traced_execute(char **argv);

/* Copies output and takes signals, until there was either or timeout milliseconds have passed. */
void traced_wait(TracedCommand *command, int timeout);

/* The same, and notes the command's end. For when nothing is traced. */
void traced_wait_for_end(TracedCommand *command, int timeout);

/* Repeats that until the command has ended or the monotonic deadline has come. */
void traced_wait_until(TracedCommand *command, int64_t deadline);

/* Takes the next wait status of a child or a traced thread, and notes the command's end. Returns false if
 * there is none now. */
bool traced_next_change(TracedCommand *command, pid_t *ret_tid, int *ret_status);

/* Sends SIGTERM to all our descendants, and gives the command a while to end. What it prints from now on is
 * dropped, since it would be about our signal and not about the hang. */
void traced_ask_to_end(TracedCommand *command);

/* Kills all that descends from us, and copies the rest of the output. */
void traced_finish(TracedCommand *command);

/* Writes text of our own among the output, at the start of a line. */
void traced_print(TracedCommand *command, const char *text);
