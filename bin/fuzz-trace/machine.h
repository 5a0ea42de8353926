/* What differs between processors. Each tid is a thread that ptrace has stopped. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#if defined(__x86_64__)
#define MACHINE_TRAP "\xcc"    /* int3 */
#define MACHINE_TRAP_ADVANCE 1 /* how far past a trap the thread stops */
#define MACHINE_DWARF_STACK_POINTER 7
#elif defined(__aarch64__)
#define MACHINE_TRAP "\x00\x00\x20\xd4" /* brk #0 */
#define MACHINE_TRAP_ADVANCE 0
#define MACHINE_DWARF_STACK_POINTER 31
#else
#define MACHINE_UNKNOWN /* all of these functions fail, so there are no stacks */
#define MACHINE_TRAP "?"
#define MACHINE_TRAP_ADVANCE 0
#define MACHINE_DWARF_STACK_POINTER 0
#endif

#define MACHINE_TRAP_SIZE (sizeof MACHINE_TRAP - 1)

typedef struct Registers {
    uint64_t pc, sp;
} Registers;

bool machine_get_registers(pid_t tid, Registers *ret_registers);
bool machine_set_registers(pid_t tid, Registers registers);

/* What the caller's registers are, if the thread has made a call and nothing since. */
bool machine_get_caller(pid_t tid, Registers *ret_registers);

/* Whether code starts with a jump that depends on the comparison before it. */
bool machine_is_conditional_jump(const unsigned char *code, size_t size);

/* Whether all of code does nothing but copy registers. */
bool machine_only_copies(const unsigned char *code, size_t size);

/* Exchanges the MACHINE_TRAP_SIZE bytes at address, which may be read-only, with those at code. */
bool machine_swap_code(pid_t tid, uint64_t address, char *code);
