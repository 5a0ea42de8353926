/* The watched command, and all that it starts. It keeps our descriptors, process group and terminal,
 * so it behaves as it would without us. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

typedef struct Command {
    pid_t pid;
    bool ended;
    int status;       /* once it has ended, as a shell gives it */
    bool interrupted; /* we were sent SIGINT */
    sigset_t awaited;
} Command;

/* Makes us a subreaper, and forks. Returns 0 or a negative errno. A program that cannot be executed
 * says so, and ends with 126 or 127. */
int command_start(Command *command, char **argv);

/* Waits up to timeout milliseconds for a signal, passes it on, and sees whether the command ended. */
void command_wait(Command *command, int timeout);

/* Kills what is left, and waits until it is gone. */
void command_done(Command *command);
