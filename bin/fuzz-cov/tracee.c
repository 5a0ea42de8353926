#include "tracee.h"

#include <fcntl.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "base/file.h"
#include "base/quantity.h"
#include "base/text.h"
#include "protocol.h"

/* The most that is kept of what one input prints on stderr. */
#define OUTPUT_MAX (4 * MIB)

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

static void launch_done(Launch *launch) {
    strv_done(&launch->argv);
    strv_done(&launch->env);
}

/* Each is copied out of the way first, since it may have the number that another is to get. */
static int give_descriptors(const Tracee *tracee, const Launch *launch, int *report) {
    const int null = open("/dev/null", O_RDWR | O_CLOEXEC);
    int ours[4 + INHERITED_MAX] = { null, null, tracee->output, tracee->input };
    int theirs[ARRAY_SIZE(ours)] = { STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO, INPUT_FD };
    size_t count = ARRAY_SIZE(ours) - INHERITED_MAX;
    int above = INPUT_FD + 1;

    for (size_t i = 0; i < launch->inherited_count; i++, count++) {
        ours[count] = launch->inherited[i].ours;
        theirs[count] = launch->inherited[i].theirs;
        above = MAX(above, theirs[count] + 1);
    }
    const int moved = fcntl(*report, F_DUPFD_CLOEXEC, above);
    if (moved < 0)
        return -1;
    *report = moved;
    for (size_t i = 0; i < count; i++)
        if ((ours[i] = fcntl(ours[i], F_DUPFD_CLOEXEC, above)) < 0)
            return -1;
    for (size_t i = 0; i < count; i++)
        if (dup2(ours[i], theirs[i]) < 0)
            return -1;
    return 0;
}

/* Returns only on failure, which is then to be written to *report. */
static int child_execute(const Tracee *tracee, const Launch *launch, int *report, Error *error) {
    const Strv *argv = &launch->argv;

    (void) setsid();
    (void) prctl(PR_SET_PDEATHSIG, SIGKILL);
    (void) setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
    if (give_descriptors(tracee, launch, report) < 0)
        return error_set(error, negative_errno(), "cannot start %s: %m", argv->items[0]);
    if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) < 0)
        return error_set(error, negative_errno(),
                         "ptrace is forbidden here (%m); run outside any debugger or strace -f, set "
                         "kernel.yama.ptrace_scope to 0 or 1, or give the container --cap-add=SYS_PTRACE");
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &launch->filter) < 0)
        return error_set(error, negative_errno(),
                         "cannot set a seccomp filter (%m); use a kernel that has them");
    (void) execve(argv->items[0], argv->items, launch->env.items);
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

/* Threads and children are traced too, since without a tracer the seccomp filter makes their calls fail. */
static int attach(Tracee *tracee, const char *program, Error *error) {
    const long options = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACEEXIT | PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL |
                         PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK;
    int status;

    if (await(tracee->pid, &status) < 0 || trace(PTRACE_SETOPTIONS, tracee->pid, options) < 0 ||
        trace(PTRACE_CONT, tracee->pid, 0) < 0)
        return error_set(error, negative_errno(), "cannot trace %s: %m; allow ptrace here", program);
    return open_memory(tracee, error);
}

static int spawn(Tracee *tracee, const Launch *launch, Error *error) {
    const char *program = launch->argv.items[0];
    int report[2] = { -1, -1 };

    const bool failed = pipe2(report, O_CLOEXEC) < 0;
    AUTO_CLOSE int from_child = report[0], to_parent = report[1];
    const pid_t pid = failed ? -1 : fork();
    if (pid < 0)
        return error_set(error, negative_errno(), "cannot start %s: %m", program);
    if (pid == 0) {
        (void) child_execute(tracee, launch, &to_parent, error);
        (void) fd_write_all(to_parent, error, sizeof *error);
        _exit(127);
    }
    tracee->pid = pid;
    closep(&to_parent);
    return TEMP_FAILURE_RETRY(read(from_child, error, sizeof *error)) > 0 ? -ENOEXEC
                                                                          : attach(tracee, program, error);
}

static int make_files(Tracee *tracee, Error *error) {
    if ((tracee->input = memfd_create("input", MFD_CLOEXEC)) < 0 ||
        (tracee->output = memfd_create("output", MFD_CLOEXEC | MFD_ALLOW_SEALING)) < 0 ||
        ftruncate(tracee->output, OUTPUT_MAX) < 0 || fcntl(tracee->output, F_ADD_SEALS, F_SEAL_GROW) < 0)
        return error_set(error, negative_errno(), "cannot start %s: %m", tracee->harness->command.items[0]);
    return 0;
}

int tracee_start(Tracee *tracee, const Harness *harness, unsigned room, Error *error) {
    CLEANUP(launch_done) Launch launch = { .env = build_environment() };

    *tracee = (Tracee){ .harness = harness,
                        .input = -1,
                        .output = -1,
                        .memory = -1,
                        .room = room,
                        .stale = true,
                        .tables.of_guards = harness->protocol->uses_guards };
    const int r = make_files(tracee, error)
                      ?: harness->protocol->prepare(tracee, &launch, error)
                      ?: spawn(tracee, &launch, error);
    if (r < 0)
        tracee_end(tracee);
    return r;
}

bool tracee_owns(const Tracee *tracee, pid_t pid) {
    return tracee->pid > 0 &&
           (pid == tracee->pid || (tracee->harness->protocol->forks && getsid(pid) == tracee->pid));
}

/* Each new thread begins with a SIGSTOP, which is not the target's to see. */
void tracee_continue(pid_t pid, int status) {
    if (WIFSTOPPED(status))
        (void) trace(PTRACE_CONT, pid, status >> 16 || WSTOPSIG(status) == SIGSTOP ? 0 : WSTOPSIG(status));
}

static int read_tables(Tracee *tracee, ImageCache *images, Error *error) {
    /* A fork server loads nothing once it is ready. */
    const bool may_have_more = !tracee->ready || (tracee->stale && !tracee->harness->protocol->forks);
    const int r =
        may_have_more ? tables_find(&tracee->tables, tracee->pid, tracee->memory, images, error) : 0;
    tracee->stale = false;
    tracee->harness->protocol->collect(tracee);
    if (!tracee->ready) {
        tracee->tables_at_start = tracee->tables.count;
        tables_note_start(&tracee->tables);
    }
    return r;
}

int tracee_handle(Tracee *tracee, pid_t pid, int status, ImageCache *images, Error *error) {
    const int own_event = pid == tracee->pid ? status >> 16 : 0;
    unsigned long message;

    if (!WIFSTOPPED(status) && pid != tracee->pid)
        return TRACEE_BUSY;
    if (!WIFSTOPPED(status)) {
        tracee->status = status;
        return TRACEE_GONE;
    }
    if (own_event == PTRACE_EVENT_EXIT && ptrace(PTRACE_GETEVENTMSG, pid, NULL, &message) == 0) {
        tracee->status = (int) message;
        return tracee->ready && read_tables(tracee, images, error) == 0 ? TRACEE_ENDING : TRACEE_GONE;
    }
    if (own_event == PTRACE_EVENT_EXEC && open_memory(tracee, error) < 0)
        return -EPERM;

    int event = tracee->harness->protocol->judge(tracee, pid, status, error);
    if (event == TRACEE_STARTING)
        event = read_tables(tracee, images, error) ?: TRACEE_BUSY;
    if (event == TRACEE_BUSY)
        tracee_continue(pid, status);
    if (event < 0 || event == TRACEE_BUSY)
        return event;
    const int r = read_tables(tracee, images, error);
    tracee->ready = true;
    tracee->waiter = pid;
    return r < 0 ? r : event;
}

int tracee_feed(Tracee *tracee, const void *data, size_t size, Error *error) {
    if (pwrite(tracee->input, data, size, 0) != (ssize_t) size || ftruncate(tracee->input, (off_t) size) < 0)
        return error_set(error, negative_errno(), "cannot hand over an input: %m");
    (void) lseek(tracee->output, 0, SEEK_SET);
    const int r = tracee->harness->protocol->hand_over(tracee, data, size, error);
    if (r < 0)
        return r;
    tracee->room--;
    tracee->fed++;
    /* If it has been killed, waitpid() will say so. */
    (void) trace(PTRACE_CONT, tracee->waiter, 0);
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
    const Protocol *protocol = tracee->harness->protocol;
    return protocol->count_unseen ? protocol->count_unseen(output, size, &tracee->tables) : ABSENT;
}

char *tracee_describe_end(const Tracee *tracee) {
    size_t size;
    AUTO_FREE char *output = read_output(tracee, &size);
    const char *summary = NULL, *last = NULL;

    for (char *rest = output; rest;) {
        const char *line = strsep(&rest, "\n");
        summary = summary ?: startswith(line, "SUMMARY: ") ?: startswith(line, "[-] FATAL: ");
        last = line[0] != '\0' && !tracee->ready ? line : last;
    }
    const char *quoted = summary ?: last;
    if (quoted)
        return xstrndup(quoted, MIN(strlen(quoted), 300));
    return WIFEXITED(tracee->status) ? xasprintf("it exited with status %d", WEXITSTATUS(tracee->status))
                                     : xasprintf("it was killed by signal %d", WTERMSIG(tracee->status));
}

static void kill_group(pid_t leader) {
    int status;

    (void) kill(-leader, SIGKILL);
    /* One that has stopped on its way out takes no more signals. */
    (void) trace(PTRACE_CONT, leader, 0);
    for (pid_t pid; (pid = await(-leader, &status)) > 0;)
        tracee_continue(pid, status);
}

void tracee_end(Tracee *tracee) {
    if (!tracee->harness)
        return;
    if (tracee->pid > 0)
        kill_group(tracee->pid);
    if (tracee->harness->protocol->release)
        tracee->harness->protocol->release(tracee);
    closep(&tracee->input);
    closep(&tracee->output);
    closep(&tracee->memory);
    tables_done(&tracee->tables);
    *tracee = (Tracee){ 0 };
}
