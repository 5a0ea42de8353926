#include "process/spawn.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "base/error.h"
#include "base/path.h"
#include "base/quantity.h"

#define CAPTURE_MAX ((size_t) (4 * MIB))

static int child_take_fds(const int *fds) {
    int moved[SPAWN_FDS];
    /* Out of the way first: one's source may be another's destination. */
    for (int i = 0; i < SPAWN_FDS; i++) {
        const int source = fds[i] == SPAWN_NULL ? open("/dev/null", O_RDWR | O_CLOEXEC) : fds[i];
        moved[i] = fds[i] == SPAWN_INHERIT ? i : fcntl(source, F_DUPFD_CLOEXEC, SPAWN_FDS);
    }
    for (int i = 0; i < SPAWN_FDS; i++)
        if (moved[i] != i && dup2(moved[i], i) < 0)
            return negative_errno();
    /* What our own parent left open is none of the child's business. */
    (void) close_range(fds[SPAWN_FDS - 1] == SPAWN_INHERIT ? SPAWN_FDS - 1 : SPAWN_FDS, ~0U,
                       CLOSE_RANGE_CLOEXEC);
    return 0;
}

/* Returns only on failure. */
static int child_execute(const Spawn *spawn, pid_t parent) {
    sigset_t none;
    (void) setsid();
    for (int number = 1; number < NSIG; number++)
        (void) signal(number, SIG_DFL);
    (void) sigemptyset(&none);
    (void) sigprocmask(SIG_SETMASK, &none, NULL);

    if (spawn->orphan_signal && (prctl(PR_SET_PDEATHSIG, spawn->orphan_signal) < 0 || getppid() != parent))
        return -ESRCH;
    if (spawn->expendable) {
        AUTO_CLOSE int fd = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
        (void) !write(fd, "1000", 4);
    }
    const int r = child_take_fds(spawn->fds);
    if (r < 0)
        return r;
    if (!spawn->directory || chdir(spawn->directory) == 0)
        (void) execvpe(spawn->argv->items[0], spawn->argv->items, spawn->env ? spawn->env->items : environ);
    return negative_errno();
}

pid_t process_spawn(const Spawn *spawn) {
    const pid_t parent = getpid();
    int report[2], r = 0;

    if (pipe2(report, O_CLOEXEC) < 0)
        return negative_errno();
    AUTO_CLOSE int from_child = report[0], to_parent = report[1];
    const pid_t pid = fork();
    if (pid < 0)
        return negative_errno();
    if (pid == 0) {
        const int fd = fcntl(to_parent, F_DUPFD_CLOEXEC, SPAWN_FDS);
        r = child_execute(spawn, parent);
        (void) !write(fd, &r, sizeof r);
        _exit(127);
    }

    closep(&to_parent);
    if (TEMP_FAILURE_RETRY(read(from_child, &r, sizeof r)) != sizeof r)
        return pid;
    (void) process_wait(pid);
    return r;
}

static int reap(pid_t pid, int flags) {
    int status;
    const pid_t found = (pid_t) TEMP_FAILURE_RETRY(waitpid(pid, &status, flags));
    if (found <= 0)
        return found < 0 ? negative_errno() : -EAGAIN;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int process_wait(pid_t pid) {
    return reap(pid, 0);
}

int process_poll(pid_t pid) {
    return reap(pid, WNOHANG);
}

static void capture_some(struct pollfd *from, Buffer *to) {
    char chunk[4096];
    const ssize_t n = TEMP_FAILURE_RETRY(read(from->fd, chunk, sizeof chunk));
    if (n <= 0)
        from->fd = -1;
    else if (to && to->size < CAPTURE_MAX)
        buffer_append(to, chunk, (size_t) n);
}

int process_capture(const Strv *argv, int64_t timeout, Buffer *out, Buffer *err) {
    const int64_t deadline = time_monotonic() + timeout;
    int out_pipe[2] = { -1, -1 }, err_pipe[2] = { -1, -1 };

    const int r = pipe2(out_pipe, O_CLOEXEC) < 0 || pipe2(err_pipe, O_CLOEXEC) < 0 ? negative_errno() : 0;
    AUTO_CLOSE int out_read = out_pipe[0], out_write = out_pipe[1];
    AUTO_CLOSE int err_read = err_pipe[0], err_write = err_pipe[1];
    if (r < 0)
        return r;
    const pid_t pid =
        process_spawn(&(Spawn){ .argv = argv,
                                .fds = { SPAWN_NULL, out_write, out == err ? out_write : err_write },
                                .orphan_signal = SIGKILL });
    if (pid < 0)
        return pid;
    closep(&out_write);
    closep(&err_write);

    struct pollfd from[] = { { .fd = out_read, .events = POLLIN }, { .fd = err_read, .events = POLLIN } };
    while (from[0].fd >= 0 || from[1].fd >= 0) {
        if (time_monotonic() >= deadline) {
            (void) kill(-pid, SIGKILL);
            (void) process_wait(pid);
            return -ETIMEDOUT;
        }
        if (poll(from, ARRAY_SIZE(from), time_poll_timeout(deadline)) <= 0)
            continue;
        if (from[0].revents)
            capture_some(&from[0], out);
        if (from[1].revents)
            capture_some(&from[1], err);
    }
    return process_wait(pid);
}

char *process_sibling(const char *name) {
    char self[PATH_MAX] = "";
    if (readlink("/proc/self/exe", self, sizeof self - 1) <= 0)
        return xstrdup(name);
    AUTO_FREE char *directory = path_dirname(self);
    return path_join(directory, name);
}
