#include "process/spawn.h"

#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "base/error.h"
#include "base/path.h"
#include "process/status.h"

static int child_take_fds(const int *fds) {
    int moved[SPAWN_FDS];
    /* Copy them to high numbers first, since the source of one may be the destination of another. */
    for (int i = 0; i < SPAWN_FDS; i++) {
        const int source = fds[i] == SPAWN_NULL ? open("/dev/null", O_RDWR | O_CLOEXEC) : fds[i];
        moved[i] = fds[i] == SPAWN_INHERIT ? i : fcntl(source, F_DUPFD_CLOEXEC, SPAWN_FDS);
    }
    for (int i = 0; i < SPAWN_FDS; i++)
        if (moved[i] != i && dup2(moved[i], i) < 0)
            return negative_errno();
    /* The child must not inherit descriptors that our own parent left open. */
    (void) close_range(fds[SPAWN_FDS - 1] == SPAWN_INHERIT ? SPAWN_FDS - 1 : SPAWN_FDS, ~0U,
                       CLOSE_RANGE_CLOEXEC);
    return 0;
}

/* Unlike a quota, this needs no systemd, and tells make and cargo how many jobs to run. */
static void child_limit_cores(int64_t cores) {
    cpu_set_t set;

    if (sched_getaffinity(0, sizeof set, &set) < 0)
        return;
    for (size_t cpu = 0; CPU_COUNT(&set) > cores; cpu++)
        CPU_CLR(cpu, &set);
    (void) sched_setaffinity(0, sizeof set, &set);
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
    if (spawn->cores > 0)
        child_limit_cores(spawn->cores);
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
        _exit(EXIT_NOT_FOUND);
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
    return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_SIGNAL + WTERMSIG(status);
}

int process_wait(pid_t pid) {
    return reap(pid, 0);
}

int process_poll(pid_t pid) {
    return reap(pid, WNOHANG);
}

int process_output_pipe(int *ret_ours) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return negative_errno();
    (void) fcntl(ends[0], F_SETFL, O_NONBLOCK);
    *ret_ours = ends[0];
    return ends[1];
}

char *process_sibling(const char *name) {
    char self[PATH_MAX] = "";
    if (readlink("/proc/self/exe", self, sizeof self - 1) <= 0)
        return xstrdup(name);
    AUTO_FREE char *directory = path_dirname(self);
    return path_join(directory, name);
}
