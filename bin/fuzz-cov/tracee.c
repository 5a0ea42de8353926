#include "tracee.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/file.h"
#include "base/quantity.h"
#include "base/text.h"
#include "unseen.h"

#define INPUT_FD 3
#define INPUT_PATH "/proc/self/fd/3"

/* The most that is kept of what one input prints on stderr. */
#define OUTPUT_MAX (4 * MIB)

/* musl uses open(2) where the machine has it. */
#ifdef SYS_open
#define SYSCALL_OPEN SYS_open
#else
#define SYSCALL_OPEN SYS_openat
#endif

/* They follow the user's flags, and so overrule them. With -verbosity=0, it would keep quiet about its
 * counters. */
static const char *const own_flags[] = {
    "-runs=1",  "-timeout=0",        "-detect_leaks=0",  "-fork=0",      "-jobs=0",
    "-merge=0", "-minimize_crash=0", "-cleanse_crash=0", "-verbosity=1", NULL,
};

static Strv build_argv(const Strv *command, unsigned room) {
    Strv argv = { 0 };
    size_t i = 0;

    for (; i < command->count && !streq(command->items[i], "-ignore_remaining_args=1"); i++)
        strv_add(&argv, command->items[i]);
    strv_add_array(&argv, own_flags);
    /* One more, at whose opening we read the tables of the last input. */
    for (unsigned n = 0; n <= room; n++)
        strv_add(&argv, INPUT_PATH);
    strv_add_array(&argv, (const char *const *) command->items + i);
    return argv;
}

/* LeakSanitizer cannot work under ptrace, and nobody will read a stack trace. */
static Strv build_environment(void) {
    static const char *const names[] = { "ASAN_OPTIONS", "MSAN_OPTIONS", "UBSAN_OPTIONS" };
    Strv env = { 0 };

    strv_add_array(&env, (const char *const *) environ);
    for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
        AUTO_FREE char *options = xasprintf("%s:detect_leaks=0:symbolize=0", getenv(names[i]) ?: "");
        env_set(&env, names[i], options);
    }
    return env;
}

static int stop_at_each_open(void) {
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_openat, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYSCALL_OPEN, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRACE),
    };
    const struct sock_fprog program = { ARRAY_SIZE(filter), filter };
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ?: prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
}

/* Returns only on failure. */
static int child_execute(const Tracee *tracee, const Strv *argv, const Strv *env, Error *error) {
    const int null = open("/dev/null", O_RDWR | O_CLOEXEC);
    const int input = fcntl(tracee->input, F_DUPFD_CLOEXEC, INPUT_FD + 1);

    (void) setsid();
    (void) prctl(PR_SET_PDEATHSIG, SIGKILL);
    (void) setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
    if (dup2(tracee->output, STDERR_FILENO) < 0 || dup2(null, STDIN_FILENO) < 0 ||
        dup2(null, STDOUT_FILENO) < 0 || dup2(input, INPUT_FD) < 0)
        return error_set(error, negative_errno(), "cannot start %s: %m", argv->items[0]);
    if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) < 0)
        return error_set(error, negative_errno(),
                         "ptrace is forbidden here (%m); run outside any debugger or strace -f, set "
                         "kernel.yama.ptrace_scope to 0 or 1, or give the container --cap-add=SYS_PTRACE");
    if (stop_at_each_open() < 0)
        return error_set(error, negative_errno(),
                         "cannot set a seccomp filter (%m); use a kernel that has them");
    (void) execve(argv->items[0], argv->items, env->items);
    return error_set(error, negative_errno(), "cannot run %s: %m", argv->items[0]);
}

static long trace(enum __ptrace_request request, pid_t pid, long data) {
    return ptrace(request, pid, NULL, data);
}

static pid_t await(pid_t which, int *ret_status) {
    return (pid_t) TEMP_FAILURE_RETRY(waitpid(which, ret_status, __WALL));
}

/* A sanitizer may execute the program again, which gives it other memory. */
static int open_memory(Tracee *tracee, Error *error) {
    AUTO_FREE char *path = xasprintf("/proc/%d/mem", tracee->pid);
    closep(&tracee->memory);
    tracee->memory = open(path, O_RDWR | O_CLOEXEC);
    /* A sandbox that may not have a /proc of its own has the host's, read-only. */
    if (tracee->memory < 0 && errno == EROFS)
        tracee->memory = open(path, O_RDONLY | O_CLOEXEC);
    return tracee->memory < 0
               ? error_set(error, negative_errno(), "cannot open %s: %m; mount /proc, and allow ptrace", path)
               : 0;
}

/* Threads and children are traced too, since without a tracer the seccomp filter makes each open fail. */
static int attach(Tracee *tracee, const char *program, Error *error) {
    const long options = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACEEXIT | PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL |
                         PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK;
    int status;

    if (await(tracee->pid, &status) < 0 || trace(PTRACE_SETOPTIONS, tracee->pid, options) < 0 ||
        trace(PTRACE_CONT, tracee->pid, 0) < 0)
        return error_set(error, negative_errno(), "cannot trace %s: %m; allow ptrace here", program);
    return open_memory(tracee, error);
}

int tracee_start(Tracee *tracee, const Strv *command, unsigned room, Error *error) {
    CLEANUP(strv_done) Strv argv = build_argv(command, room), env = build_environment();
    AUTO_CLOSE int input = memfd_create("input", MFD_CLOEXEC);
    AUTO_CLOSE int output = memfd_create("output", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    int report[2] = { -1, -1 };

    const bool failed = input < 0 || output < 0 || ftruncate(output, OUTPUT_MAX) < 0 ||
                        fcntl(output, F_ADD_SEALS, F_SEAL_GROW) < 0 || pipe2(report, O_CLOEXEC) < 0;
    AUTO_CLOSE int from_child = report[0], to_parent = report[1];
    const pid_t pid = failed ? -1 : fork();
    if (pid < 0)
        return error_set(error, negative_errno(), "cannot start %s: %m", argv.items[0]);

    *tracee = (Tracee){ pid, take_fd(&input), take_fd(&output), -1, room, .stale = true };
    if (pid == 0) {
        (void) child_execute(tracee, &argv, &env, error);
        (void) fd_write_all(to_parent, error, sizeof *error);
        _exit(127);
    }
    closep(&to_parent);
    const int r = TEMP_FAILURE_RETRY(read(from_child, error, sizeof *error)) > 0
                      ? -ENOEXEC
                      : attach(tracee, argv.items[0], error);
    if (r < 0)
        tracee_end(tracee);
    return r;
}

/* Each new thread begins with a SIGSTOP, which is not the target's to see. */
void tracee_continue(pid_t pid, int status) {
    if (WIFSTOPPED(status))
        (void) trace(PTRACE_CONT, pid, status >> 16 || WSTOPSIG(status) == SIGSTOP ? 0 : WSTOPSIG(status));
}

static int opens_input(const Tracee *tracee, Error *error) {
    struct __ptrace_syscall_info call = { 0 };
    char path[sizeof INPUT_PATH];

    if (ptrace(PTRACE_GET_SYSCALL_INFO, tracee->pid, sizeof call, &call) < 0)
        return errno == ESRCH ? 0
                              : error_set(error, negative_errno(),
                                          "cannot see system calls: %m; use Linux 5.3 or later");
    return memory_read(tracee->memory, call.seccomp.args[call.seccomp.nr == SYS_openat], path, sizeof path) ==
               0 &&
           memcmp(path, INPUT_PATH, sizeof path) == 0;
}

static int read_tables(Tracee *tracee, ImageCache *images, Error *error) {
    const int r = tracee->stale ? tables_find(&tracee->tables, tracee->pid, tracee->memory, images,
                                              !tracee->ready, error)
                                : 0;
    if (!tracee->ready)
        tracee->tables_at_start = tracee->tables.count;
    tracee->stale = false;
    tables_read(&tracee->tables, tracee->memory);
    return r;
}

int tracee_handle(Tracee *tracee, int status, ImageCache *images, Error *error) {
    unsigned long message;

    if (!WIFSTOPPED(status)) {
        tracee->status = status;
        return TRACEE_GONE;
    }
    if (status >> 16 == PTRACE_EVENT_EXIT && ptrace(PTRACE_GETEVENTMSG, tracee->pid, NULL, &message) == 0) {
        tracee->status = (int) message;
        return tracee->ready && read_tables(tracee, images, error) == 0 ? TRACEE_ENDING : TRACEE_GONE;
    }
    if (status >> 16 == PTRACE_EVENT_EXEC && open_memory(tracee, error) < 0)
        return -EPERM;
    if (status >> 16 == PTRACE_EVENT_SECCOMP) {
        int r = opens_input(tracee, error);
        if (r != 0) {
            r = r < 0 ? r : read_tables(tracee, images, error);
            tracee->ready = true;
            return r < 0 ? r : TRACEE_WAITING;
        }
        tracee->stale = true;
    }
    tracee_continue(tracee->pid, status);
    return TRACEE_BUSY;
}

int tracee_feed(Tracee *tracee, const void *data, size_t size, Error *error) {
    if (pwrite(tracee->input, data, size, 0) != (ssize_t) size || ftruncate(tracee->input, (off_t) size) < 0)
        return error_set(error, negative_errno(), "cannot hand over an input: %m");
    (void) lseek(tracee->output, 0, SEEK_SET);
    tables_rewind(&tracee->tables, tracee->pid, tracee->memory);
    tracee->room--;
    tracee->fed++;
    /* If it has been killed, waitpid() will say so. */
    (void) trace(PTRACE_CONT, tracee->pid, 0);
    return 0;
}

/* What it has printed since it started or was last fed. */
static char *read_output(const Tracee *tracee, size_t *ret_size) {
    const size_t size = (size_t) MIN(MAX(lseek(tracee->output, 0, SEEK_CUR), 0), OUTPUT_MAX);
    char *output = xcalloc(size + 1, 1);

    (void) !pread(tracee->output, output, size, 0);
    *ret_size = size;
    return output;
}

int64_t tracee_unseen_counters(const Tracee *tracee) {
    size_t size;
    AUTO_FREE char *output = read_output(tracee, &size);
    return unseen_count(output, size, &tracee->tables);
}

char *tracee_describe_end(const Tracee *tracee) {
    size_t size;
    AUTO_FREE char *output = read_output(tracee, &size);
    const char *summary = NULL, *last = NULL;

    for (char *rest = output; rest;) {
        const char *line = strsep(&rest, "\n");
        summary = summary ?: startswith(line, "SUMMARY: ");
        last = line[0] != '\0' && !tracee->ready ? line : last;
    }
    const char *quoted = summary ?: last;
    if (quoted)
        return xstrndup(quoted, MIN(strlen(quoted), 300));
    return WIFEXITED(tracee->status) ? xasprintf("it exited with status %d", WEXITSTATUS(tracee->status))
                                     : xasprintf("it was killed by signal %d", WTERMSIG(tracee->status));
}

void tracee_end(Tracee *tracee) {
    if (tracee->pid <= 0)
        return;
    (void) kill(-tracee->pid, SIGKILL);
    /* One that has stopped on its way out takes no more signals. */
    (void) trace(PTRACE_CONT, tracee->pid, 0);
    int status;
    for (pid_t pid; (pid = await(-tracee->pid, &status)) > 0;)
        tracee_continue(pid, status);
    closep(&tracee->input);
    closep(&tracee->output);
    closep(&tracee->memory);
    tables_done(&tracee->tables);
    tracee->pid = 0;
}
