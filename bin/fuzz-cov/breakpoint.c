#include "breakpoint.h"

#include <signal.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>

#include "base/file.h"
#include "base/quantity.h"
#include "base/text.h"
#include "code.h"

#ifdef __x86_64__
#define PC_OFFSET offsetof(struct user, regs.rip)
#else
#define PC_OFFSET 0
#endif

/* The instruction int3, in the first byte of a word. */
#define TRAP 0xccL
#define TRAP_MASK 0xffL

int64_t breakpoint_locate(const char *program, const char *function) {
    CLEANUP(code_done) Code code = { 0 };
    GElf_Ehdr header;
    Error ignored;

    if (PC_OFFSET == 0 || code_open(&code, program, &ignored) < 0 || !gelf_getehdr(code.elf, &header))
        return 0;
    LIST_FOREACH (found, &code.functions)
        if (streq_or_null(found->name, function))
            return (int64_t) (found->address - header.e_entry);
    return 0;
}

static uint64_t entry_point_of(pid_t pid) {
    AUTO_FREE char *path = xasprintf("/proc/%d/auxv", pid);
    CLEANUP(buffer_done) Buffer vector = { 0 };

    (void) file_read(path, 4 * KIB, &vector);
    const Elf64_auxv_t *entries = (const void *) vector.data;
    for (size_t i = 0; i < vector.size / sizeof *entries; i++)
        if (entries[i].a_type == AT_ENTRY)
            return entries[i].a_un.a_val;
    return 0;
}

bool breakpoint_set(Breakpoint *breakpoint, pid_t pid, int64_t from_entry) {
    const uint64_t entry = from_entry != 0 ? entry_point_of(pid) : 0, address = entry + (uint64_t) from_entry;

    errno = 0;
    const long code = ptrace(PTRACE_PEEKTEXT, pid, address, NULL);
    if (entry == 0 || errno != 0 || ptrace(PTRACE_POKETEXT, pid, address, (code & ~TRAP_MASK) | TRAP) < 0)
        return false;
    *breakpoint = (Breakpoint){ address, code };
    return true;
}

bool breakpoint_take(const Breakpoint *breakpoint, pid_t pid, int status) {
    return breakpoint->address != 0 && status >> 16 == 0 && WSTOPSIG(status) == SIGTRAP &&
           (uint64_t) ptrace(PTRACE_PEEKUSER, pid, PC_OFFSET, NULL) == breakpoint->address + 1 &&
           ptrace(PTRACE_POKETEXT, pid, breakpoint->address, breakpoint->code) == 0 &&
           ptrace(PTRACE_POKEUSER, pid, PC_OFFSET, breakpoint->address) == 0;
}

void breakpoint_remove(Breakpoint *breakpoint, pid_t pid) {
    if (breakpoint->address != 0)
        (void) ptrace(PTRACE_POKETEXT, pid, breakpoint->address, breakpoint->code);
    breakpoint->address = 0;
}
