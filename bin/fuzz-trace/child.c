#include "child.h"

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
#define KILL_PATIENCE (10 * SECOND)

enum {
    /* Enough reads to empty the terminal. The limit ends the copying if a writer that we could not kill goes
     * on. */
    LAST_READS_MAX = 1024,
    KILL_INTERVAL_MS = 100,
};

static int open_terminal(Child *child) {
    struct termios raw;
    if (openpty(&child->master, &child->slave, NULL, NULL, NULL) < 0 || tcgetattr(child->slave, &raw) < 0)
        return negative_errno();
    cfmakeraw(&raw);
    if (tcsetattr(child->slave, TCSANOW, &raw) < 0 || fcntl(child->master, F_SETFL, O_NONBLOCK) < 0)
        return negative_errno();
    (void) fcntl(child->master, F_SETFD, FD_CLOEXEC);
    (void) fcntl(child->slave, F_SETFD, FD_CLOEXEC);
    return 0;
}

int child_prepare(Child *child, Error *error) {
    static const int taken[] = { SIGCHLD, SIGWINCH, SIGTERM, SIGINT, SIGHUP, SIGPIPE };
    sigset_t set;

    *child = (Child){ .master = -1, .slave = -1, .signals = -1 };
    (void) sigemptyset(&set);
    for (size_t i = 0; i < ARRAY_SIZE(taken); i++)
        (void) sigaddset(&set, taken[i]);
    (void) signal(SIGCHLD, SIG_DFL);
    (void) sigprocmask(SIG_BLOCK, &set, &child->inherited_mask);
    child->signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
    if (child->signals < 0)
        return error_set(error, negative_errno(), "cannot wait for signals: %m");

    /* The command's orphans stay our descendants, which we may trace and can find. */
    (void) prctl(PR_SET_CHILD_SUBREAPER, 1);
    const int r = open_terminal(child);
    return r < 0 ? error_set(error, r, "cannot make a pseudo-terminal with /dev/ptmx: %m") : 0;
}

void child_done(Child *child) {
    closep(&child->master);
    closep(&child->slave);
    closep(&child->signals);
    buffer_done(&child->excerpt);
}

pid_t child_fork(Child *child) {
    const pid_t parent = getpid();

    child->pid = fork();
    child->ended = child->pid < 0;
    if (child->pid != 0)
        return child->pid;
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != parent)
        _exit(EXIT_CANNOT_RUN);
    (void) sigprocmask(SIG_SETMASK, &child->inherited_mask, NULL);
    return 0;
}

int child_execute(char **argv) {
    (void) execvp(argv[0], argv);
    const int status = errno == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE;
    return cli_fail(status, "cannot run %s: %m", argv[0]);
}

static void write_out(Child *child, const char *data, size_t size) {
    if (child->write_error == 0)
        child->write_error = fd_write_all(STDOUT_FILENO, data, size);
    child->mid_line = data[size - 1] != '\n';
}

static bool copy_some(Child *child) {
    char chunk[4096];
    const ssize_t size = read(child->master, chunk, sizeof chunk);
    if (size <= 0)
        return false;
    if (child->muted)
        return true;
    write_out(child, chunk, (size_t) size);
    excerpt_append(&child->excerpt, chunk, (size_t) size);
    return true;
}

static void take_signals(Child *child) {
    struct signalfd_siginfo info;
    while (read(child->signals, &info, sizeof info) == sizeof info) {
        const int number = (int) info.ssi_signo;
        if (number == SIGWINCH) {
            /* The kernel sends one when someone resizes a window. */
            child->called_hung |= info.ssi_code != SI_KERNEL;
        } else if (number != SIGCHLD && number != SIGPIPE) {
            child->told_to_end = true;
            if (!child->ended)
                (void) kill(child->pid, number);
        }
    }
}

void child_wait(Child *child, int timeout) {
    struct pollfd from[] = { { .fd = child->master, .events = POLLIN },
                             { .fd = child->signals, .events = POLLIN } };
    (void) poll(from, ARRAY_SIZE(from), timeout);
    if (from[0].revents)
        (void) copy_some(child);
    if (from[1].revents)
        take_signals(child);
}

bool child_next_change(Child *child, pid_t *ret_tid, int *ret_status) {
    int status;
    const pid_t tid = waitpid(-1, &status, WNOHANG | __WALL);
    if (tid <= 0)
        return false;
    if (tid == child->pid && !WIFSTOPPED(status)) {
        child->ended = true;
        child->status = WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_SIGNAL + WTERMSIG(status);
    }
    *ret_tid = tid;
    *ret_status = status;
    return true;
}

void child_wait_for_end(Child *child, int timeout) {
    pid_t tid;
    int status;
    /* The SIGCHLD of an end may have been taken already. */
    if (!child_next_change(child, &tid, &status))
        child_wait(child, timeout);
}

void child_wait_until(Child *child, int64_t deadline) {
    while (!child->ended && time_monotonic() < deadline)
        child_wait_for_end(child, time_poll_timeout(deadline));
}

/* Traced threads must be waited for before their process can be, so this waits for any. */
static bool reap_all(void) {
    pid_t tid;
    do
        tid = waitpid(-1, NULL, WNOHANG | __WALL);
    while (tid > 0);
    return tid < 0;
}

static void copy_rest(Child *child) {
    for (int reads = 0; reads < LAST_READS_MAX && copy_some(child);)
        reads++;
}

void child_ask_to_end(Child *child) {
    copy_rest(child);
    child->muted = true;
    tree_signal_below(getpid(), SIGTERM);
    child_wait_until(child, time_monotonic() + GRACE);
}

void child_finish(Child *child) {
    const int64_t deadline = time_monotonic() + KILL_PATIENCE;

    if (!child->ended)
        (void) kill(child->pid, SIGKILL);
    child->ended = true;
    while (!reap_all() && time_monotonic() < deadline) {
        tree_signal_below(getpid(), SIGKILL);
        child_wait(child, KILL_INTERVAL_MS);
    }
    copy_rest(child);
}

void child_print(Child *child, const char *text) {
    if (child->mid_line)
        write_out(child, "\n", 1);
    write_out(child, text, strlen(text));
}
