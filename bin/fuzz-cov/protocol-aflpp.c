/* We take the place of afl-fuzz. After its start-up, an AFL++ build becomes a "fork server": for each word
 * that it reads from one pipe, it forks a child to run an input, and then writes the child's status to
 * another. The process stops whenever it is about to read. A persistent harness runs many inputs in one
 * child, which sends itself SIGSTOP after each; we let it go on without the server's ever knowing.
 *
 * Each edge has a guard, a word that holds the number of the edge's counter in a shared map. */
#include <fcntl.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/file.h"
#include "base/quantity.h"
#include "base/text.h"
#include "breakpoint.h"
#include "process/sanitizers.h"
#include "protocol.h"

/* From AFL++'s config.h and types.h. Since 4.20, the first word of a server is HELLO and a version. Before
 * that, it was a set of options. */
#define HELLO 0x41464c00U
#define HELLO_VERSION 1U
#define VERSION_MASK 0xffU
#define OFFERS_SHARED_INPUT 0x81000001U
#define SHARED_INPUT_MAX ((size_t) MIB)
#define CLASSIC_MAP_SIZE ((size_t) (64 * KIB))
enum {
    ORDERS_FD = 198,
    ANSWERS_FD = 199,
};

/* Pages that no counter is in cost nothing. */
#define MAP_SIZE ((size_t) (256 * MIB))

#define ARGUMENTS_FOLLOW "--"

typedef struct SharedInput {
    uint32_t size;
    uint8_t data[SHARED_INPUT_MAX];
} SharedInput;

struct ForkServer {
    int orders[2], answers[2]; /* pipes */
    uint8_t *map;
    SharedInput *input;
    size_t map_used;
    bool greeted;
    Breakpoint loop;
};

static struct sock_filter each_order[] = {
    BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_read, 0, 2),
    BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
             offsetof(struct seccomp_data, args) + (BYTE_ORDER == BIG_ENDIAN ? sizeof(uint32_t) : 0)),
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, ORDERS_FD, 1, 0),
    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRACE),
};

/* An AFL++ build is known by the name of one of these variables, so our own file must not hold it whole. */
static char *variable(const char *name) {
    return xasprintf("__AFL_%s", name);
}

static bool holds(const void *file, size_t size, const char *text) {
    return memmem(file, size, text, strlen(text)) != NULL;
}

/* These are the marks that afl-fuzz looks for. */
void aflpp_recognise(const char *path, Harness *harness) {
    AUTO_FREE char *mark = variable("SHM_ID");
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    struct stat st;

    if (fd < 0 || fstat(fd, &st) < 0)
        return;
    const size_t size = (size_t) st.st_size;
    void *file = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (file == MAP_FAILED)
        return;
    if (holds(file, size, mark)) {
        harness->protocol = &aflpp_protocol;
        harness->persistent = getenv("AFL_PERSISTENT") || holds(file, size, "##SIG_AFL_PERSISTENT##");
        harness->deferred = getenv("AFL_DEFER_FORKSRV") || holds(file, size, "##SIG_AFL_DEFER_FORKSRV##");
        harness->loop = harness->persistent ? breakpoint_locate(path, AFLPP_LOOP) : 0;
    }
    (void) munmap(file, size);
}

/* The arguments are all that follows "--", or else all up to the last @@. */
static void split(const Strv *words, Strv *command, Strv *corpora) {
    size_t count = 0, end = 0;

    for (; count < words->count && !streq(words->items[count], ARGUMENTS_FOLLOW); count++)
        if (strstr(words->items[count], AFLPP_PLACEHOLDER) && access(words->items[count], F_OK) < 0)
            end = count + 1;
    for (size_t i = 0; i < words->count; i++)
        if (i != count)
            strv_add(i < end || i > count || words->items[i][0] == '-' ? command : corpora, words->items[i]);
}

static void set_variable(Strv *env, const char *name, int value) {
    AUTO_FREE char *whole = variable(name), *text = xasprintf("%d", value);
    env_set(env, whole, text);
}

/* Linux lets a process attach a segment that is marked for removal, so even a kill leaves none behind. */
static void *share(size_t size, const char *name, Strv *env) {
    const int id = shmget(IPC_PRIVATE, size, IPC_CREAT | SHM_NORESERVE | 0600);
    if (id < 0)
        return NULL;
    void *memory = shmat(id, NULL, 0);
    (void) shmctl(id, IPC_RMID, NULL);
    set_variable(env, name, id);
    return (intptr_t) memory == -1 ? NULL : memory;
}

static void set_environment(const Harness *harness, Strv *env) {
    AUTO_FREE char *map_size = xasprintf("%zu", MAP_SIZE);

    env_set(env, "AFL_MAP_SIZE", map_size);
    if (harness->persistent)
        set_variable(env, "PERSISTENT", 1);
    if (harness->deferred)
        set_variable(env, "DEFER_FORKSRV", 1);
    if (getenv("AFL_PRELOAD"))
        env_set(env, "LD_PRELOAD", getenv("AFL_PRELOAD"));
    /* Or each child would look the same symbols up again. */
    if (!getenv("LD_BIND_LAZY"))
        env_set(env, "LD_BIND_NOW", "1");
    /* No two guards may have the same counter. */
    env_unset(env, "AFL_INST_RATIO");
    env_set(env, "AFL_IGNORE_PROBLEMS_COVERAGE", "1");
    /* Only a signal counts as a failure, since a program may well exit with 1 on a bad input. */
    sanitizers_force(env, "abort_on_error=1");
    sanitizers_default(env, "allocator_may_return_null=1");
    sanitizer_prepend(env, "ASAN_OPTIONS", "detect_odr_violation=0");
}

static void inherit(Launch *launch, int ours, int theirs) {
    launch->inherited[launch->inherited_count].ours = ours;
    launch->inherited[launch->inherited_count++].theirs = theirs;
}

static int prepare(Tracee *tracee, Launch *launch, Error *error) {
    const Strv *command = &tracee->harness->command;
    ForkServer *server = tracee->server = xcalloc(1, sizeof *server);

    *server = (ForkServer){ .orders = { -1, -1 }, .answers = { -1, -1 } };
    if (pipe2(server->orders, O_CLOEXEC) < 0 || pipe2(server->answers, O_CLOEXEC | O_NONBLOCK) < 0)
        return error_set(error, negative_errno(), "cannot start %s: %m", command->items[0]);
    if (!(server->map = share(MAP_SIZE, "SHM_ID", &launch->env)) ||
        !(server->input = share(sizeof(SharedInput), "SHM_FUZZ_ID", &launch->env)))
        return error_set(error, negative_errno(),
                         "cannot share memory with %s: %m; allow shmget, and a kernel.shmmax of %s",
                         command->items[0], format_size(MAP_SIZE).text);
    set_environment(tracee->harness, &launch->env);

    strv_add(&launch->argv, command->items[0]);
    for (size_t i = 1; i < command->count; i++)
        strv_take(&launch->argv, text_replace(command->items[i], AFLPP_PLACEHOLDER, INPUT_PATH));
    if (strv_equal(&launch->argv, command))
        inherit(launch, tracee->input, STDIN_FILENO);
    inherit(launch, server->orders[0], ORDERS_FD);
    inherit(launch, server->answers[1], ANSWERS_FD);
    launch->filter = (struct sock_fprog){ ARRAY_SIZE(each_order), each_order };
    return 0;
}

static int send_order(const ForkServer *server, uint32_t word, Error *error) {
    const int r = fd_write_all(server->orders[1], &word, sizeof word);
    return r < 0 ? error_set(error, r, "cannot write to AFL++'s fork server: %m") : 0;
}

/* Empties the pipe. Only its last word matters: a greeting, or the status of a child. */
static uint32_t last_answer(const ForkServer *server) {
    uint32_t words[64], last = 0;
    for (ssize_t n; (n = read(server->answers[0], words, sizeof words)) >= (ssize_t) sizeof last;)
        last = words[(size_t) n / sizeof last - 1];
    return last;
}

/* What a persistent harness runs before its loop is part of its start-up, as when AFL++'s driver tries the
 * target on an input of its own. The loop begins by clearing the map, so we stop there to read it first. */
static int finish_start(Tracee *tracee, Error *error) {
    ForkServer *server = tracee->server;

    return breakpoint_set(&server->loop, tracee->pid, tracee->harness->loop)
               ? send_order(server, 0, error) ?: TRACEE_BUSY
               : TRACEE_WAITING;
}

static int greet(Tracee *tracee, uint32_t hello, Error *error) {
    const bool has_version = (hello & ~VERSION_MASK) == HELLO;

    tracee->server->greeted = true;
    if (has_version && hello != HELLO + HELLO_VERSION)
        return error_set(error, -EPROTO,
                         "%s has version %u of AFL++'s fork server, and only version %u is known; build it "
                         "with an older AFL++",
                         tracee->harness->command.items[0], hello & VERSION_MASK, HELLO_VERSION);
    if (!has_version && (hello & OFFERS_SHARED_INPUT) != OFFERS_SHARED_INPUT)
        return finish_start(tracee, error);
    return send_order(tracee->server, has_version ? ~hello : OFFERS_SHARED_INPUT, error) ?: TRACEE_BUSY;
}

/* A new child begins with a SIGSTOP too, but that comes from the kernel. */
static bool has_stopped_itself(pid_t pid, int status) {
    siginfo_t signal;
    return status >> 16 == 0 && WSTOPSIG(status) == SIGSTOP &&
           ptrace(PTRACE_GETSIGINFO, pid, NULL, &signal) == 0 && signal.si_code == SI_TKILL;
}

static int judge_child(const Tracee *tracee, pid_t pid, int status) {
    const bool waits = tracee->ready ? tracee->harness->persistent && has_stopped_itself(pid, status)
                                     : breakpoint_take(&tracee->server->loop, pid, status);
    return waits ? TRACEE_WAITING : TRACEE_BUSY;
}

static int judge(Tracee *tracee, pid_t pid, int status, Error *error) {
    ForkServer *server = tracee->server;

    if (pid != tracee->pid)
        return judge_child(tracee, pid, status);
    if (status >> 16 != PTRACE_EVENT_SECCOMP)
        return TRACEE_BUSY;

    const uint32_t answer = last_answer(server);
    if (!server->greeted)
        return greet(tracee, answer, error);
    if (!tracee->ready && server->loop.address == 0)
        return finish_start(tracee, error);
    breakpoint_remove(&server->loop, pid);
    tracee->status = tracee->ready ? (int) answer : 0;
    return WIFSIGNALED(tracee->status) ? TRACEE_ENDING : TRACEE_WAITING;
}

static bool is_zero(const uint8_t *bytes, size_t size) {
    return size == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
}

/* Code that was built without guards counts at random places in the first part of the map. */
static void collect(Tracee *tracee) {
    ForkServer *server = tracee->server;

    server->map_used = tables_gather(&tracee->tables, server->map, MAP_SIZE, !tracee->ready);
    if (server->map_used < CLASSIC_MAP_SIZE)
        tracee->strays |= !is_zero(server->map + server->map_used, CLASSIC_MAP_SIZE - server->map_used);
}

static int hand_over(Tracee *tracee, const void *data, size_t size, Error *error) {
    ForkServer *server = tracee->server;

    memset(server->map, 0, server->map_used);
    server->input->size = (uint32_t) MIN(size, SHARED_INPUT_MAX);
    if (size > 0)
        memcpy(server->input->data, data, server->input->size);
    /* Its standard input shares our offset. */
    (void) lseek(tracee->input, 0, SEEK_SET);
    tracee->reused = tracee->waiter != tracee->pid && tracee->fed > 0;
    return tracee->waiter == tracee->pid ? send_order(server, 0, error) : 0;
}

static void release(Tracee *tracee) {
    AUTO_FREE ForkServer *server = TAKE(tracee->server);
    if (!server)
        return;
    for (size_t i = 0; i < ARRAY_SIZE(server->orders); i++) {
        closep(&server->orders[i]);
        closep(&server->answers[i]);
    }
    if (server->map)
        (void) shmdt(server->map);
    if (server->input)
        (void) shmdt(server->input);
}

const Protocol aflpp_protocol = {
    .binary = "an AFL++ build",
    .no_edges = "is an AFL++ build without guards, as from afl-clang-lto, afl-gcc-fast, afl-gcc or "
                "AFL_LLVM_INSTRUMENT=CLASSIC; build it with afl-clang-fast and AFL_LLVM_INSTRUMENT=PCGUARD",
    .uses_guards = true,
    .forks = true,
    .split = split,
    .prepare = prepare,
    .judge = judge,
    .collect = collect,
    .hand_over = hand_over,
    .release = release,
};
