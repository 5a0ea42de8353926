#include "crash.h"

#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "machine.h"
#include "signature/report.h"
#include "signature/signature.h"
#include "task.h"
#include "unwinder.h"
#include "verbs.h"

/* The second run may take this long, and SLOWDOWN_MAX times as long as the first. */
#define RUN_GRACE (30 * SECOND)

enum {
    SLOWDOWN_MAX = 4,
    ANY_SIGNAL = -1,
};

typedef struct Crash {
    int wanted; /* the signal that ended the first run, or ANY_SIGNAL if a handler hid which */
    int signal_number;
    pid_t pid;
    Buffer frames;
} Crash;

static void crash_done(Crash *crash) {
    buffer_done(&crash->frames);
}

static bool is_fatal(int number) {
    return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
           number == SIGABRT || number == SIGTRAP;
}

/* 0 if the first run did not crash. */
static int signal_of_first_run(const TracedCommand *command) {
    static const char deadly[] = "libFuzzer: deadly signal";
    if (is_fatal(command->status - EXIT_SIGNAL))
        return command->status - EXIT_SIGNAL;
    const bool handled =
        memmem(buffer_text(&command->excerpt), command->excerpt.size, deadly, strlen(deadly));
    return command->status != 0 && handled ? ANY_SIGNAL : 0;
}

static bool printed_a_stack(const TracedCommand *command) {
    AUTO_FREE Report *report = xcalloc(1, sizeof *report);
    report_read(span_of(buffer_text(&command->excerpt), command->excerpt.size), report);
    return report->count > 0;
}

/* Points every writable descriptor at /dev/null, so that the second run does not repeat the output of the
 * first. */
static void silence_descriptors(const FirstRun *first) {
    CLEANUP(strv_done) Strv names = { 0 };
    const int null = open("/dev/null", O_RDWR | O_CLOEXEC);

    if (lseek(STDIN_FILENO, first->input_offset, SEEK_SET) < 0)
        (void) dup2(null, STDIN_FILENO);
    (void) directory_list("/proc/self/fd", &names);
    STRV_FOREACH (name, &names) {
        const int fd = (int) strtol(name, NULL, 10);
        if (fd != STDIN_FILENO && fcntl(fd, F_GETFD) == 0 && (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY)
            (void) dup2(null, fd);
    }
}

static bool start_traced(TracedCommand *command, const FirstRun *first) {
    const long options = PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_EXITKILL;
    int gate[2];
    char byte;

    if (pipe2(gate, O_CLOEXEC) < 0)
        return false;
    AUTO_CLOSE int wait_end = gate[0], open_end = gate[1];
    const pid_t pid = traced_fork(command);
    if (pid == 0) {
        closep(&open_end);
        silence_descriptors(first);
        (void) setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
        _exit(read(wait_end, &byte, 1) == 1 ? traced_execute(first->argv) : EXIT_CANNOT_RUN);
    }
    return pid > 0 && ptrace(PTRACE_SEIZE, pid, NULL, options) == 0 && write(open_end, "", 1) == 1;
}

/* After a call through a bad pointer the thread is in no function, and the place is its caller. */
static Backtrace read_stack_of_caller(Unwinder *unwinder, pid_t tid) {
    Registers actual, caller;
    if (!machine_get_registers(tid, &actual) || !machine_get_caller(tid, &caller))
        return (Backtrace){ 0 };
    caller.pc--; /* within the call */
    (void) machine_set_registers(tid, caller);
    const Backtrace stack = unwinder_read_stack(unwinder, tid, PRINTED_FRAMES_MAX);
    (void) machine_set_registers(tid, actual);
    return stack;
}

/* Records the stack at a fatal signal. A program may handle the signal and go on, so each stack replaces the
 * one before. */
static void note_signal(Crash *crash, pid_t tid, int number) {
    CLEANUP(unwinder_freep) Unwinder *unwinder = unwinder_new(tid);
    unsigned printed = 0;
    ProcTask task;

    if (!unwinder || task_read(tid, &task) < 0)
        return;
    CLEANUP(backtrace_done) Backtrace stack = unwinder_read_stack(unwinder, tid, PRINTED_FRAMES_MAX);
    if (stack.count == 0)
        stack = read_stack_of_caller(unwinder, tid);

    crash->signal_number = number;
    crash->pid = task.pid;
    buffer_clear(&crash->frames);
    for (size_t i = stack.count; i-- > 0;)
        location_print(stack.frames[i].location, stack.frames[i].location->depth, &printed, &crash->frames);
}

/* Returns whether the process that got the signal has then died or failed. We stop there, since a wrapper may
 * report its child's death by raising the same signal. */
static bool follow(TracedCommand *command, Crash *crash, int64_t deadline) {
    while (!command->ended && !command->declared_hung && !command->told_to_end &&
           time_monotonic() < deadline) {
        pid_t tid;
        int status;
        if (!traced_next_change(command, &tid, &status)) {
            traced_wait(command, time_poll_timeout(deadline));
        } else if (WIFSTOPPED(status)) {
            const int number = status >> 16 == 0 ? WSTOPSIG(status) : 0;
            if (crash->wanted == ANY_SIGNAL ? is_fatal(number) : number == crash->wanted)
                note_signal(crash, tid, number);
            (void) ptrace(PTRACE_CONT, tid, NULL, (long) number);
        } else if (tid == crash->pid && status != 0) {
            return true;
        }
    }
    return false;
}

void crash_describe(TracedCommand *command, const FirstRun *first, Buffer *out) {
    CLEANUP(crash_done) Crash crash = { .wanted = signal_of_first_run(command) };
    const int64_t now = time_monotonic(), deadline = now + RUN_GRACE + SLOWDOWN_MAX * (now - first->started);

    if (crash.wanted == 0 || command->told_to_end || printed_a_stack(command))
        return;
    command->declared_hung = false;
    if (start_traced(command, first) && follow(command, &crash, deadline) && crash.frames.size > 0)
        buffer_printf(out, SIGNATURE_SIGNAL "%s" SIGNATURE_SIGNAL_IN "\n%s\n",
                      sigabbrev_np(crash.signal_number), buffer_text(&crash.frames));
    traced_finish(command);
}
