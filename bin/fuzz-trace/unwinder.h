/* The stacks of one traced process, read with libdw. */
#pragma once

#include <sys/types.h>

#include "location.h"

typedef struct Unwinder Unwinder;

typedef struct StackFrame {
    const Location *location; /* the unwinder's; one address always gives the same */
    bool calling;             /* it waits for a call to return, and was not itself interrupted */
} StackFrame;

typedef struct Backtrace {
    StackFrame *frames; /* outermost first */
    size_t count;
    /* The stack pointer of the outermost frame. It tells apart threads, and the stacks that Go or a
     * coroutine switches between. */
    uint64_t base;
} Backtrace;

void backtrace_done(Backtrace *stack);

/* For the process of that thread, with the modules that it has now. NULL if /proc does not show them. */
Unwinder *unwinder_new(pid_t tid);
void unwinder_free(Unwinder *unwinder);
DEFINE_CLEANUP(Unwinder *, unwinder_free)

/* Up to limit of the innermost frames of a thread that ptrace has stopped. It is empty if the thread is
 * in no module's code. */
Backtrace unwinder_read_stack(Unwinder *unwinder, pid_t tid, size_t limit);

/* Adds the addresses at which the code of a line starts, in the location's function. */
void unwinder_list_lines(Unwinder *unwinder, const Location *location, Addresses *lines);

/* Adds the address of each function with that symbol. */
void unwinder_list_functions(Unwinder *unwinder, const char *symbol, Addresses *functions);
