#include "breakpoints.h"

#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>

#include "base/alloc.h"
#include "machine.h"

enum {
    BREAKPOINTS_MAX = 50000
};

typedef struct Breakpoint {
    uint64_t address;
    char original[MACHINE_TRAP_SIZE];
    bool planted;
} Breakpoint;

void breakpoints_done(Breakpoints *breakpoints) {
    free(breakpoints->items);
}

/* The index of the first that is not before address. */
static size_t position_of(const Breakpoints *breakpoints, uint64_t address) {
    size_t low = 0, high = breakpoints->count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (breakpoints->items[middle].address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static Breakpoint *find(const Breakpoints *breakpoints, uint64_t address) {
    const size_t at = position_of(breakpoints, address);
    return at < breakpoints->count && breakpoints->items[at].address == address ? &breakpoints->items[at]
                                                                                : NULL;
}

void breakpoints_plant(Breakpoints *breakpoints, pid_t tid, uint64_t address) {
    Breakpoint *known = find(breakpoints, address);
    Breakpoint new = { .address = address, .planted = true };

    if (known ? known->planted : breakpoints->count == BREAKPOINTS_MAX)
        return;
    memcpy(new.original, MACHINE_TRAP, sizeof new.original);
    if (!machine_swap_code(tid, address, new.original))
        return;
    if (known) {
        known->planted = true;
        return;
    }

    const size_t at = position_of(breakpoints, address);
    breakpoints->items = xreallocarray(breakpoints->items, breakpoints->count + 1, sizeof new);
    memmove(&breakpoints->items[at + 1], &breakpoints->items[at], (breakpoints->count++ - at) * sizeof new);
    breakpoints->items[at] = new;
}

static void lift(Breakpoint *breakpoint, pid_t tid) {
    char code[MACHINE_TRAP_SIZE];
    memcpy(code, breakpoint->original, sizeof code);
    (void) machine_swap_code(tid, breakpoint->address, code);
    breakpoint->planted = false;
}

void breakpoints_lift_all(Breakpoints *breakpoints, pid_t tid) {
    for (size_t i = 0; i < breakpoints->count; i++)
        lift(&breakpoints->items[i], tid);
}

uint64_t breakpoints_take_hit(Breakpoints *breakpoints, pid_t tid) {
    Registers registers;
    siginfo_t info;

    if (ptrace(PTRACE_GETSIGINFO, tid, NULL, &info) < 0 || info.si_code == TRAP_TRACE ||
        !machine_get_registers(tid, &registers))
        return 0;
    registers.pc -= MACHINE_TRAP_ADVANCE;
    Breakpoint *breakpoint = find(breakpoints, registers.pc);
    if (!breakpoint)
        return 0;
    lift(breakpoint, tid);
    (void) machine_set_registers(tid, registers);
    return registers.pc;
}

bool breakpoints_hit_is_pending(const Breakpoints *breakpoints, pid_t tid) {
    struct __ptrace_peeksiginfo_args from_start = { .nr = 1 };
    siginfo_t info;

    for (; breakpoints->count > 0 && ptrace(PTRACE_PEEKSIGINFO, tid, &from_start, &info) == 1;
         from_start.off++)
        if (info.si_signo == SIGTRAP)
            return true;
    return false;
}
