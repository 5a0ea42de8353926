/* Breakpoints that are lifted when they are hit. Each tid is a thread that ptrace has stopped. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Start it as { 0 }. */
typedef struct Breakpoints {
    struct Breakpoint *items; /* sorted by address; those that were lifted stay */
    size_t count;
} Breakpoints;

void breakpoints_done(Breakpoints *breakpoints);

/* Does nothing if it is there already, or if there are too many. */
void breakpoints_plant(Breakpoints *breakpoints, pid_t tid, uint64_t address);
void breakpoints_lift_all(Breakpoints *breakpoints, pid_t tid);

/* For a thread that got SIGTRAP, even in a forked copy of the process. If the trap was ours, lifts it, sets
 * the thread back to the instruction that it stood for, and returns that address. Otherwise returns 0. */
uint64_t breakpoints_take_hit(Breakpoints *breakpoints, pid_t tid);

/* Whether a thread that stopped for another reason has run into a trap whose SIGTRAP is still to come. */
bool breakpoints_hit_is_pending(const Breakpoints *breakpoints, pid_t tid);
