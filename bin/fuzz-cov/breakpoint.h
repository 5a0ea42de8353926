/* Stops a traced process at a function of its program. This works on x86-64, and elsewhere finds none. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Start it as { 0 }. */
typedef struct Breakpoint {
    uint64_t address; /* 0 if it is not set */
    long code;        /* what was there */
} Breakpoint;

/* How far the function is from the program's entry point, which is the same in each process. 0 if the
 * program has no such symbol. */
int64_t breakpoint_locate(const char *program, const char *function);

/* The others take a process that is stopped. This returns whether it could. A child inherits the breakpoint.
 */
bool breakpoint_set(Breakpoint *breakpoint, pid_t pid, int64_t from_entry);

/* Whether waitpid()'s status is for the breakpoint. If so, the process goes on as if it never had one. */
bool breakpoint_take(const Breakpoint *breakpoint, pid_t pid, int status);

/* Does nothing if it is not set. */
void breakpoint_remove(Breakpoint *breakpoint, pid_t pid);
