#include "command.h"

#include <sys/prctl.h>
#include <sys/wait.h>

#include "base/error.h"
#include "base/text.h"
#include "cli/cli.h"
#include "process/status.h"
#include "process/tree.h"

/* A signal that we were told to ignore, as by nohup, stays ignored. */
static void block_signals(sigset_t *ret_awaited, sigset_t *ret_previous) {
    static const int passed_on[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM };

    (void) sigemptyset(ret_awaited);
    (void) sigaddset(ret_awaited, SIGCHLD);
    for (size_t i = 0; i < ARRAY_SIZE(passed_on); i++) {
        struct sigaction action;
        if (sigaction(passed_on[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            (void) sigaddset(ret_awaited, passed_on[i]);
    }
    (void) sigprocmask(SIG_BLOCK, ret_awaited, ret_previous);
}

static _Noreturn void execute(char **argv, const sigset_t *mask, pid_t parent) {
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != parent)
        _exit(EXIT_NOT_EXECUTABLE);
    (void) sigprocmask(SIG_SETMASK, mask, NULL);
    (void) execvp(argv[0], argv);
    const int error = errno;
    log_error("cannot run %s: %s", argv[0], strerror(error));
    _exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE);
}

int command_start(Command *command, char **argv) {
    const pid_t self = getpid();
    sigset_t mask;

    const int r = tree_adopt_orphans();
    if (r < 0)
        return r;
    (void) signal(SIGCHLD, SIG_DFL);
    block_signals(&command->awaited, &mask);

    command->pid = fork();
    if (command->pid < 0)
        return negative_errno();
    if (command->pid == 0)
        execute(argv, &mask, self);
    (void) signal(SIGPIPE, SIG_IGN);
    return 0;
}

static void pass_on(const Command *command, const siginfo_t *info) {
    const int number = info->si_signo;
    const bool from_keyboard = info->si_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT);

    /* The terminal has sent it to our whole group, and a second one often means "quit at once". */
    if (from_keyboard && getpgid(command->pid) == getpgrp())
        return;
    (void) kill(command->pid, number);
    /* A shell puts off its traps until its child has ended, so the child must hear a request to end. */
    if (number == SIGHUP || number == SIGINT || number == SIGQUIT || number == SIGTERM)
        tree_signal_below(command->pid, number);
}

/* Reaps orphans too, or a command that keeps making them would fill the process table. */
static void reap(Command *command) {
    int status;
    for (pid_t pid; !command->ended && (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        if (pid != command->pid)
            continue;
        command->ended = true;
        command->status = WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_SIGNAL + WTERMSIG(status);
    }
}

void command_wait(Command *command, int timeout) {
    const struct timespec span = { .tv_sec = timeout / 1000, .tv_nsec = timeout % 1000 * 1000000L };
    siginfo_t info;

    const int number = sigtimedwait(&command->awaited, &info, &span);
    if (number > 0 && number != SIGCHLD)
        pass_on(command, &info);
    command->interrupted |= number == SIGINT;
    reap(command);
}

void command_done(Command *command) {
    /* The command is killed first, or a shell would see its child die and go on to its next line. */
    if (command->pid > 0 && !command->ended)
        (void) kill(command->pid, SIGKILL);
    tree_kill_children(NULL, 0);
}
