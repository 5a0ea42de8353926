/* libFuzzer's arguments name one file many times over, and the process stops whenever it opens a file. When
 * that is ours, it has finished one input and not begun the next: we read its tables, and change what the
 * file holds. This takes no symbol, no breakpoint and no register. */
#include <linux/seccomp.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>

#include "base/text.h"
#include "protocol.h"
#include "unseen.h"

/* musl uses open(2) where the machine has it. */
#ifdef SYS_open
#define SYSCALL_OPEN SYS_open
#else
#define SYSCALL_OPEN SYS_openat
#endif

#define IGNORE_THE_REST "-ignore_remaining_args=1"

/* libFuzzer reads its dictionary after the target's start-up, and just before it clears the counters. So the
 * input's file, by another name, serves as a dictionary with no words. */
#define DICTIONARY_PATH "/proc/self/fd//3"
#define NO_WORDS "#\n"

/* They follow the user's flags, and so overrule them. With -verbosity=0, it would keep quiet about its
 * counters. */
static const char *const own_flags[] = {
    "-runs=1",  "-timeout=0",        "-detect_leaks=0",  "-fork=0",      "-jobs=0",
    "-merge=0", "-minimize_crash=0", "-cleanse_crash=0", "-verbosity=1", NULL,
};

static struct sock_filter each_open[] = {
    BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_openat, 2, 0),
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYSCALL_OPEN, 1, 0),
    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRACE),
};

static void split(const Strv *words, Strv *command, Strv *corpora) {
    bool ignored = false;
    STRV_FOREACH (word, words) {
        ignored |= streq(word, IGNORE_THE_REST);
        strv_add(ignored || word[0] == '-' ? command : corpora, word);
    }
}

static int prepare(Tracee *tracee, Launch *launch, Error *error) {
    const Strv *command = &tracee->harness->command;
    size_t i = 0;

    if (pwrite(tracee->input, NO_WORDS, strlen(NO_WORDS), 0) < 0)
        return error_set(error, negative_errno(), "cannot write to a file in memory: %m");
    for (; i < command->count && !streq(command->items[i], IGNORE_THE_REST); i++)
        strv_add(&launch->argv, command->items[i]);
    strv_add_array(&launch->argv, own_flags);
    strv_add(&launch->argv, "-dict=" DICTIONARY_PATH);
    /* One more, at whose opening we read the tables of the last input. */
    for (unsigned n = 0; n <= tracee->room; n++)
        strv_add(&launch->argv, INPUT_PATH);
    strv_add_array(&launch->argv, (const char *const *) command->items + i);
    launch->filter = (struct sock_fprog){ ARRAY_SIZE(each_open), each_open };
    return 0;
}

static bool is_text(const Tracee *tracee, uint64_t address, const char *path) {
    char found[sizeof DICTIONARY_PATH];
    const size_t size = strlen(path) + 1;
    return memory_read(tracee->memory, address, found, size) == 0 && memcmp(found, path, size) == 0;
}

static int judge(Tracee *tracee, pid_t pid, int status, Error *error) {
    struct __ptrace_syscall_info call = { 0 };

    if (status >> 16 != PTRACE_EVENT_SECCOMP)
        return TRACEE_BUSY;
    if (ptrace(PTRACE_GET_SYSCALL_INFO, pid, sizeof call, &call) < 0)
        return errno == ESRCH ? TRACEE_BUSY
                              : error_set(error, negative_errno(),
                                          "cannot see system calls: %m; use Linux 5.3 or later");

    const uint64_t argument = call.seccomp.args[call.seccomp.nr == SYS_openat];
    if (is_text(tracee, argument, INPUT_PATH))
        return TRACEE_WAITING;
    if (!tracee->ready && is_text(tracee, argument, DICTIONARY_PATH))
        return TRACEE_STARTING;
    tracee->stale = true;
    return TRACEE_BUSY;
}

static void collect(Tracee *tracee) {
    tables_read(&tracee->tables, tracee->memory, !tracee->ready);
}

static int hand_over(Tracee *tracee, const void *data, size_t size, Error *error) {
    (void) data, (void) size, (void) error;
    tables_rewind(&tracee->tables, tracee->pid, tracee->memory);
    tracee->reused = tracee->fed > 0;
    return 0;
}

const Protocol libfuzzer_protocol = {
    .binary = "a libFuzzer binary",
    .no_edges = "has no sancov counters; build it with clang -fsanitize=fuzzer, or with afl-clang-fast",
    .split = split,
    .prepare = prepare,
    .judge = judge,
    .collect = collect,
    .hand_over = hand_over,
    .count_unseen = unseen_count,
};
