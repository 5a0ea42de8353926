#include "hang.h"

#include <limits.h>

#include "base/clock.h"
#include "base/text.h"
#include "sampler.h"
#include "signature/signature.h"
#include "task.h"

/* The host may give the command a tenth of a core. */
#define WATCH_MAX (30 * SECOND)
#define POLL_INTERVAL (20 * MSEC)

enum {
    POLLS = 8,
    ATTEMPTS = 3,
};

/* How likely a process is to hold the hang, least first. */
typedef enum Likelihood {
    LIKELIHOOD_NONE,           /* it has ended, or is a sanitizer's symboliser */
    LIKELIHOOD_SYSTEM_PROGRAM, /* a shell, or a tool that a script runs */
    LIKELIHOOD_TARGET,
    LIKELIHOOD_BUSY,
} Likelihood;

static bool is_system_program(pid_t tid) {
    static const char *const folders[] = { "/bin/",      "/sbin/",    "/usr/bin/",
                                           "/usr/sbin/", "/usr/lib/", "/usr/libexec/" };
    AUTO_FREE char *link = xasprintf("/proc/%d/exe", tid);
    char path[PATH_MAX] = "";

    (void) !readlink(link, path, sizeof path - 1);
    for (size_t i = 0; i < ARRAY_SIZE(folders); i++)
        if (startswith(path, folders[i]))
            return true;
    return false;
}

static Likelihood likelihood_of(pid_t tid, int seen_running) {
    ProcTask task;
    if (task_read(tid, &task) < 0 || task.state == 'Z' || startswith(task.name, "llvm-symbolizer") ||
        streq(task.name, "addr2line"))
        return LIKELIHOOD_NONE;
    if (seen_running > POLLS / 2)
        return LIKELIHOOD_BUSY;
    return is_system_program(tid) ? LIKELIHOOD_SYSTEM_PROGRAM : LIKELIHOOD_TARGET;
}

/* Among equally likely processes we take the youngest, since the others probably wait for it. Returns 0 if
 * none is left. */
static pid_t choose_process(TracedCommand *command, const ProcTasks *tasks) {
    AUTO_FREE int *seen_running = xcalloc(tasks->count + 1, sizeof *seen_running);
    Likelihood best = LIKELIHOOD_SYSTEM_PROGRAM;
    pid_t chosen = 0;
    ProcTask task;

    for (int polls = 0; polls < POLLS; polls++) {
        traced_wait_until(command, time_monotonic() + POLL_INTERVAL);
        for (size_t i = 0; i < tasks->count; i++)
            seen_running[i] += task_read(tasks->items[i].tid, &task) == 0 && task.state == 'R';
    }
    for (size_t i = 0; i < tasks->count; i++) {
        const Likelihood likelihood = likelihood_of(tasks->items[i].tid, seen_running[i]);
        if (likelihood >= best) {
            best = likelihood;
            chosen = tasks->items[i].pid;
        }
    }
    return chosen;
}

/* If another fuzz-trace runs below us, as within a sandbox, asks it to print the stack. A process can have
 * only one tracer, and that one is nearer to the target. */
static bool leave_to_inner(TracedCommand *command, int64_t deadline) {
    CLEANUP(tasks_done) ProcTasks tasks = tasks_below_us();
    for (size_t i = tasks.count; i-- > 0;)
        if (streq(tasks.items[i].name, "fuzz-trace") && kill(tasks.items[i].pid, SIGWINCH) == 0) {
            traced_wait_until(command, deadline + 5 * SECOND);
            return true;
        }
    return false;
}

static int find_frames(TracedCommand *command, int64_t deadline, Buffer *frames, Error *error) {
    CLEANUP(tasks_done) ProcTasks tasks = tasks_below_us();
    const pid_t pid = choose_process(command, &tasks);
    if (pid == 0 || command->ended)
        return error_set(error, -ESRCH, "/proc shows no process of the command");
    return sampler_run(command, pid, deadline, frames, error);
}

void hang_describe(TracedCommand *command, Buffer *out) {
    const int64_t deadline = time_monotonic() + WATCH_MAX;
    CLEANUP(buffer_done) Buffer frames = { 0 };
    Error error;
    int r = -ESRCH;

    if (leave_to_inner(command, deadline))
        return;
    /* A process that was only slow ends, and a script may go on to another. */
    for (int attempt = 0; attempt < ATTEMPTS && r == -ESRCH && !command->ended; attempt++)
        r = find_frames(command, deadline, &frames, &error);

    if (command->ended)
        return;
    if (r < 0)
        buffer_printf(out, "fuzz-trace: no stack of the hang: %s\n", error.message);
    else
        buffer_printf(out, SIGNATURE_HUNG_IN "\n%s\n", buffer_text(&frames));
}
