/* Takes the steps of a measurement, with cat(1) in place of a fuzzer: it too opens each file it is given. */
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "cli/cli.h"
#include "options.h"
#include "protocol.h"

static int await_opening(Tracee *tracee, ImageCache *images, Error *error) {
    int r = TRACEE_BUSY;
    for (int status; r == TRACEE_BUSY;) {
        if (TEMP_FAILURE_RETRY(waitpid(tracee->pid, &status, __WALL)) < 0)
            return error_set(error, negative_errno(), "cannot wait for cat: %m");
        r = tracee_handle(tracee, tracee->pid, status, images, error);
    }
    if (r < 0 || r == TRACEE_WAITING)
        return MIN(r, 0);
    return error_set(error, -EIO, "cannot see a traced process open a file; allow ptrace here");
}

/* A fuzzer's tables would be written so. This puts back a byte of the stack. */
static int rewrite_memory(const Tracee *tracee, Error *error) {
    struct __ptrace_syscall_info call = { 0 };
    char byte = 0;

    const int r = ptrace(PTRACE_GET_SYSCALL_INFO, tracee->pid, sizeof call, &call) < 0
                      ? negative_errno()
                      : memory_read(tracee->memory, call.stack_pointer, &byte, 1)
                            ?: memory_write(tracee->pid, tracee->memory, call.stack_pointer, &byte, 1);
    return r < 0 ? error_set(error, r,
                             "cannot write to the memory of a traced process: %m; allow a new /proc, or the "
                             "system call process_vm_writev")
                 : 0;
}

int try_host(void) {
    CLEANUP(harness_done) Harness cat = { .protocol = &libfuzzer_protocol };
    CLEANUP(tracee_end) Tracee tracee = { 0 };
    CLEANUP(image_cache_done) ImageCache images = { 0 };
    Error error;

    strv_add_all(&cat.command, "/bin/cat", "--");
    const int r = tracee_start(&tracee, &cat, 1, &error)
                      ?: await_opening(&tracee, &images, &error)
                      ?: rewrite_memory(&tracee, &error);
    return r < 0 ? cli_fail(EXIT_FAILURE, "%s", error.message) : EXIT_SUCCESS;
}
