/* Exit statuses that mean the same in all our programs, as they do in timeout(1) and a shell. */
#pragma once

enum {
    EXIT_INCONCLUSIVE = 75, /* a run was too starved of CPU to be judged */
    EXIT_HUNG = 124,
    EXIT_CANNOT_RUN = 125, /* the failure is that of the program that was to run the command */
    EXIT_NOT_EXECUTABLE = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_SIGNAL = 128, /* plus its number */
};
