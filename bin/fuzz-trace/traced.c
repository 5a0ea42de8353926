#include "traced.h"

#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/cli.h"
#include "process/tree.h"
#include "signature/excerpt.h"
#include "verbs.h"

/* Long enough for a command to remove its container. */
#define GRACE (5 * SECOND)

/* How long we wait for what we have killed. Only a process stuck in the kernel takes that long. */
#define KILL_TIMEOUT (10 * SECOND)

enum {
    /* Enough reads to empty the terminal. The limit ends the copying if a writer that we could not kill goes
     * on. */
    LAST_READS_MAX = 1024,
    KILL_INTERVAL_MS = 100,
};

static int open_terminal(TracedCommand *command) {
    struct termios raw;
    if (openpty(&command->master, &command->slave, NULL, NULL, NULL) < 0 ||
        tcgetattr(command->slave, &raw) < 0)
        return negative_errno();
    cfmakeraw(&raw);
    if (tcsetattr(command->slave, TCSANOW, &raw) < 0 || fcntl(command->master, F_SETFL, O_NONBLOCK) < 0)
        return negative_errno();
    (void) fcntl(command->master, F_SETFD, FD_CLOEXEC);
    (void) fcntl(command->slave, F_SETFD, FD_CLOEXEC);
    return 0;
}

int traced_prepare(TracedCommand *command, Error *error) {
    static const int taken[] = { SIGCHLD, SIGWINCH, SIGTERM, SIGINT, SIGHUP, SIGPIPE };
    sigset_t set;

    *command = (TracedCommand){ .master = -1, .slave = -1, .signals = -1 };
    (void) sigemptyset(&set);
    for (size_t i = 0; i < ARRAY_SIZE(taken); i++)
        (void) sigaddset(&set, taken[i]);
    (void) signal(SIGCHLD, SIG_DFL);
    (void) sigprocmask(SIG_BLOCK, &set, &command->inherited_mask);
    command->signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
    if (command->signals < 0)
        return error_set(error, negative_errno(), "cannot wait for signals: %m");

    /* The command's orphans stay our descendants, which we may trace and can find. */
    (void) prctl(PR_SET_CHILD_SUBREAPER, 1);
    const int r = open_terminal(command);
    return r < 0 ? error_set(error, r, "cannot make a pseudo-terminal with /dev/ptmx: %m") : 0;
}

void traced_done(TracedCommand *command) {
    closep(&command->master);
    closep(&command->slave);
    closep(&command->signals);
    buffer_done(&command->excerpt);
}

pid_t traced_fork(TracedCommand *command) {
    const pid_t parent = getpid();

    command->pid = fork();
    command->ended = command->pid < 0;
    if (command->pid != 0)
        return command->pid;
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != parent)
        _exit(EXIT_CANNOT_RUN);
    (void) sigprocmask(SIG_SETMASK, &command->inherited_mask, NULL);
    return 0;
}

int traced_execute(char **argv) {
    (void) execvp(argv[0], argv);
    const int status = errno == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE;
    return cli_fail(status, "cannot run %s: %m", argv[0]);
}

static void write_out(TracedCommand *command, const char *data, size_t size) {
    if (command->write_error == 0)
        command->write_error = fd_write_all(STDOUT_FILENO, data, size);
    command->mid_line = data[size - 1] != '\n';
}

static bool copy_some(TracedCommand *command) {
    char chunk[4096];
    const ssize_t size = read(command->master, chunk, sizeof chunk);
    if (size <= 0)
        return false;
    if (command->muted)
        return true;
    write_out(command, chunk, (size_t) size);
    excerpt_append(&command->excerpt, chunk, (size_t) size);
    return true;
}

static void take_signals(TracedCommand *command) {
    struct signalfd_siginfo info;
    while (read(command->signals, &info, sizeof info) == sizeof info) {
        const int number = (int) info.ssi_signo;
        if (number == SIGWINCH) {
            /* The kernel sends one when someone resizes a window. */
            command->declared_hung |= info.ssi_code != SI_KERNEL;
        } else if (number != SIGCHLD && number != SIGPIPE) {
            command->told_to_end = true;
            if (!command->ended)
                (void) kill(command->pid, number);
        }
    }
}

void traced_wait(TracedCommand *command, int timeout) {
    struct pollfd from[] = { { .fd = command->master, .events = POLLIN },
                             { .fd = command->signals, .events = POLLIN } };
    (void) poll(from, ARRAY_SIZE(from), timeout);
    if (from[0].revents)
        (void) copy_some(command);
    if (from[1].revents)
        take_signals(command);
}

bool traced_next_change(TracedCommand *command, pid_t *ret_tid, int *ret_status) {
    int status;
    const pid_t tid = waitpid(-1, &status, WNOHANG | __WALL);
    if (tid <= 0)
        return false;
    if (tid == command->pid && !WIFSTOPPED(status)) {
        command->ended = true;
        command->status = WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_SIGNAL + WTERMSIG(status);
    }
    *ret_tid = tid;
    *ret_status = status;
    return true;
}

void traced_wait_for_end(TracedCommand *command, int timeout) {
    pid_t tid;
    int status;
    /* The SIGCHLD of an end may have been taken already. */
    if (!traced_next_change(command, &tid, &status))
        traced_wait(command, timeout);
}

void traced_wait_until(TracedCommand *command, int64_t deadline) {
    while (!command->ended && time_monotonic() < deadline)
        traced_wait_for_end(command, time_poll_timeout(deadline));
}

/* Traced threads must be waited for before their process can be, so this waits for any. */
static bool reap_all(void) {
    pid_t tid;
    do
        tid = waitpid(-1, NULL, WNOHANG | __WALL);
    while (tid > 0);
    return tid < 0;
}

static void copy_rest(TracedCommand *command) {
    for (int reads = 0; reads < LAST_READS_MAX && copy_some(command);)
        reads++;
}

void traced_ask_to_end(TracedCommand *command) {
    copy_rest(command);
    command->muted = true;
    tree_signal_below(getpid(), SIGTERM);
    traced_wait_until(command, time_monotonic() + GRACE);
}

void traced_finish(TracedCommand *command) {
    const int64_t deadline = time_monotonic() + KILL_TIMEOUT;

    if (!command->ended)
        (void) kill(command->pid, SIGKILL);
    command->ended = true;
    while (!reap_all() && time_monotonic() < deadline) {
        tree_signal_below(getpid(), SIGKILL);
        traced_wait(command, KILL_INTERVAL_MS);
    }
    copy_rest(command);
}

void traced_print(TracedCommand *command, const char *text) {
    if (command->mid_line)
        write_out(command, "\n", 1);
    write_out(command, text, strlen(text));
}
