#include "machine.h"

#include <elf.h>
#include <errno.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

#ifdef MACHINE_UNKNOWN

bool machine_get_registers(pid_t tid, Registers *ret_registers) {
    (void) tid, (void) ret_registers;
    return false;
}

bool machine_set_registers(pid_t tid, Registers registers) {
    (void) tid, (void) registers;
    return false;
}

bool machine_get_caller(pid_t tid, Registers *ret_registers) {
    (void) tid, (void) ret_registers;
    return false;
}

bool machine_is_conditional_jump(const unsigned char *code, size_t size) {
    (void) code, (void) size;
    return false;
}

bool machine_only_copies(const unsigned char *code, size_t size) {
    (void) code, (void) size;
    return false;
}

bool machine_swap_code(pid_t tid, uint64_t address, char *code) {
    (void) tid, (void) address, (void) code;
    return false;
}

#else

#if defined(__x86_64__)
#define PC rip
#define SP rsp
#else
#define PC pc
#define SP sp
#endif

static bool transfer(enum __ptrace_request request, pid_t tid, struct user_regs_struct *all) {
    struct iovec buffer = { all, sizeof *all };
    /* A 32-bit program has fewer. */
    return ptrace(request, tid, (long) NT_PRSTATUS, &buffer) == 0 && buffer.iov_len == sizeof *all;
}

static bool read_word(pid_t tid, uint64_t address, uint64_t *ret_word) {
    errno = 0;
    *ret_word = (uint64_t) ptrace(PTRACE_PEEKTEXT, tid, address, NULL);
    return errno == 0;
}

bool machine_get_registers(pid_t tid, Registers *ret_registers) {
    struct user_regs_struct all;
    if (!transfer(PTRACE_GETREGSET, tid, &all))
        return false;
    *ret_registers = (Registers){ .pc = all.PC, .sp = all.SP };
    return true;
}

bool machine_set_registers(pid_t tid, Registers registers) {
    struct user_regs_struct all;
    if (!transfer(PTRACE_GETREGSET, tid, &all))
        return false;
    all.PC = registers.pc;
    all.SP = registers.sp;
    return transfer(PTRACE_SETREGSET, tid, &all);
}

bool machine_get_caller(pid_t tid, Registers *ret_registers) {
    struct user_regs_struct all;
    if (!transfer(PTRACE_GETREGSET, tid, &all))
        return false;
#if defined(__x86_64__)
    ret_registers->sp = all.rsp + sizeof all.rip;
    return read_word(tid, all.rsp, &ret_registers->pc);
#else
    *ret_registers = (Registers){ .pc = all.regs[30], .sp = all.sp };
    return true;
#endif
}

bool machine_is_conditional_jump(const unsigned char *code, size_t size) {
#if defined(__x86_64__)
    /* jcc, near and far */
    return size >= 2 && ((code[0] & 0xf0) == 0x70 || (code[0] == 0x0f && (code[1] & 0xf0) == 0x80));
#else
    return size >= 4 && code[3] == 0x54; /* b.cond */
#endif
}

/* The size of the copy from one register to another with which code starts, or 0. */
static size_t copy_size(const unsigned char *code, size_t size) {
#if defined(__x86_64__)
    const size_t prefix = (code[0] & 0xf0) == 0x40; /* REX */
    const bool is_mov = size >= prefix + 2 && (code[prefix] == 0x89 || code[prefix] == 0x8b);
    return is_mov && code[prefix + 1] >= 0xc0 ? prefix + 2 : 0;
#else
    uint32_t word = 0;
    memcpy(&word, code, size < sizeof word ? size : sizeof word);
    return (word & 0x7fe0ffe0) == 0x2a0003e0 ? sizeof word : 0; /* orr with the zero register */
#endif
}

bool machine_only_copies(const unsigned char *code, size_t size) {
    for (size_t step; size > 0 && (step = copy_size(code, size)) > 0; size -= step)
        code += step;
    return size == 0;
}

bool machine_swap_code(pid_t tid, uint64_t address, char *code) {
    /* An aligned word never reaches into the next page. */
    const uint64_t within = address % sizeof(uint64_t);
    char old[MACHINE_TRAP_SIZE];
    uint64_t word;

    if (within + sizeof old > sizeof word || !read_word(tid, address - within, &word))
        return false;
    memcpy(old, (char *) &word + within, sizeof old);
    memcpy((char *) &word + within, code, sizeof old);
    memcpy(code, old, sizeof old);
    return ptrace(PTRACE_POKETEXT, tid, address - within, word) == 0;
}

#endif
