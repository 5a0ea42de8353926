#include "debug.h"

#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>

#include "base/path.h"
#include "cli/cli.h"
#include "copies.h"
#include "process/sanitizers.h"
#include "process/status.h"

void debug_set_variables(Strv *env) {
    sanitizers_halt_replay(env);
    /* LeakSanitizer cannot work in a process that is being traced. */
    sanitizers_force(env, "abort_on_error=1:detect_leaks=0");
    env_set(env, "GOTRACEBACK", "crash");
    /* gdb starts the program through a shell, and the user who runs targets may have none. */
    env_set(env, "SHELL", "/bin/sh");
    env_set(env, "TERM", getenv("TERM") ?: "dumb");
}

int debug_prepare(Run *run, const Strv *commands, Error *error) {
    AUTO_FREE char *gdb = path_find_program("gdb", getenv("PATH")), *output = NULL;
    AUTO_FREE char *writable = path_join(run->directory, RUN_OUTPUT);
    Strv *words = &run->tool;

    if (!gdb)
        return error_set(error, -ENOENT, "gdb is missing; install it");
    run->attended = true;
    copies_make_directory(writable, 0777);
    const int r = runner_of(run->target)->set_tool(run, gdb, &output, error);
    if (r < 0)
        return r;

    strv_add_all(words, "--quiet", "-iex", "set debuginfod enabled off");
    /* The stack comes whole and with one line for each frame, as in a sanitizer's report. */
    strv_add_all(words, "-iex", "set pagination off", "-iex", "set width unlimited");
    /* libFuzzer calls this function for a timeout, a lack of memory and an exit, which raise no signal. */
    strv_add_all(words, "-iex", "set breakpoint pending on", "-ex", "break fuzzer::Fuzzer::DumpCurrentUnit");
    STRV_FOREACH (command, commands)
        strv_add_all(words, "-ex", command);
    if (commands->count == 0)
        strv_add_all(words, "-ex", "run", "-ex", "backtrace");
    return 0;
}

/* gdb is in a session of its own, so Ctrl-C comes to us. It only interrupts the target. */
static int attend(Run *run, int signals) {
    int status;

    while ((status = process_poll(run->pid)) == -EAGAIN) {
        struct signalfd_siginfo info;
        (void) poll(&(struct pollfd){ .fd = signals, .events = POLLIN }, 1, -1);
        if (read(signals, &info, sizeof info) == sizeof info && info.ssi_signo != SIGCHLD)
            runner_of(run->target)->signal(run, info.ssi_signo == SIGINT ? SIGINT : SIGKILL);
    }
    return status;
}

int debug_run(Run *run, int signals) {
    const Runner *runner = runner_of(run->target);
    Error error, ignored;

    /* Ctrl-Z would stop us, and leave gdb to fight with the shell for the terminal. */
    (void) signal(SIGTSTP, SIG_IGN);
    const int r = runner->start(run, &error);
    const int status = r < 0 ? cli_fail(EXIT_CANNOT_RUN, "%s", error.message) : attend(run, signals);
    tree_kill_children(NULL, 0);
    (void) runner->clean(run, &ignored);
    return status;
}
