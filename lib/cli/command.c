#include "cli/command.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>

#include "base/quantity.h"
#include "base/signals.h"
#include "base/words.h"
#include "cli/cli.h"
#include "process/spawn.h"
#include "process/tree.h"
#include "process/verdict.h"

/* Enough for a sanitizer's report and the name of the input before it. */
#define TAIL_SIZE ((size_t) (8 * KIB))

typedef struct Child {
    pid_t pid;
    int output;
    Buffer tail;
} Child;

int command_parse(const char *option, const char *text, Strv *words) {
    const char *rest;

    strv_done(words);
    if (words_split(text, words, &rest) < 0)
        return cli_usage("%s has an open quote or a bare parenthesis: %s", option, text);
    if (*rest != '\0')
        return cli_usage("%s is run without a shell, so '%c' means nothing; quote it, or use sh -c", option,
                         *rest);
    return words->count > 0 ? CLI_CONTINUE : cli_usage("%s needs a command", option);
}

static void child_done(Child *child) {
    closep(&child->output);
    buffer_done(&child->tail);
}

static bool read_output(Child *child) {
    char chunk[65536];
    const ssize_t n = child->output < 0 ? -1 : read(child->output, chunk, sizeof chunk);
    if (n == 0)
        closep(&child->output);
    if (n <= 0)
        return false;
    for (char *at = chunk; (at = memchr(at, '\0', (size_t) (chunk + n - at)));)
        *at = ' ';
    buffer_append(&child->tail, chunk, (size_t) n);
    if (child->tail.size > TAIL_SIZE)
        buffer_erase(&child->tail, 0, child->tail.size - TAIL_SIZE);
    return true;
}

static void show_output(Child *child) {
    for (int reads = 0; reads < 16 && read_output(child);)
        reads++;
    for (char *rest = child->tail.data, *line; (line = strsep(&rest, "\r\n"));)
        if (line[0] != '\0')
            log_info("| %s", line);
}

/* Returns its status, or -ETIMEDOUT or -ECANCELED while it still runs. */
static int await(Child *child, int64_t timeout, int signals) {
    const int64_t deadline = time_monotonic() + timeout;
    int status;

    while ((status = process_poll(child->pid)) == -EAGAIN) {
        struct pollfd fds[] = { { .fd = signals, .events = POLLIN },
                                { .fd = child->output, .events = POLLIN } };
        if (time_monotonic() >= deadline)
            return -ETIMEDOUT;
        (void) poll(fds, ARRAY_SIZE(fds), time_poll_timeout(deadline));
        (void) read_output(child);
        if (fds[0].revents && signals_take_stop(signals))
            return -ECANCELED;
    }
    return status;
}

/* Returns -ECANCELED if we are asked to stop meanwhile, and else why. */
static int end_early(Child *child, int why, int64_t grace, int signals) {
    (void) kill(-child->pid, SIGTERM);
    const int status = await(child, grace, signals);
    if (status < 0)
        (void) kill(-child->pid, SIGKILL);
    return status == -ECANCELED ? status : why;
}

static int start(Child *child, const Strv *argv) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return negative_errno();
    AUTO_CLOSE int to_us = ends[1];
    child->output = ends[0];
    (void) fcntl(child->output, F_SETFL, O_NONBLOCK);
    (void) prctl(PR_SET_CHILD_SUBREAPER, 1);
    child->pid = process_spawn(&(Spawn){
        .argv = argv, .fds = { SPAWN_NULL, to_us, to_us }, .orphan_signal = SIGTERM, .expendable = true });
    return MIN(child->pid, 0);
}

int command_run(const Strv *argv, int64_t timeout, int signals, Error *error) {
    CLEANUP(child_done) Child child = { .output = -1 };
    const char *program = argv->items[0];

    const int r = start(&child, argv);
    if (r < 0)
        return error_set(error, r, "cannot run %s: %m", program);
    int status = await(&child, timeout, signals);
    if (status < 0)
        status = end_early(&child, status, verdict_stop_grace(program), signals);
    tree_kill_children(NULL, 0);
    if (status == 0 || status == -ECANCELED)
        return status;

    show_output(&child);
    if (status == -ETIMEDOUT)
        return error_set(error, status, "%s took more than %s, which is the --timeout", program,
                         format_duration(timeout).text);
    return status < 0 ? error_set(error, status, "cannot wait for %s: %m", program)
                      : error_set(error, -EBADMSG, "%s ended with status %d", program, status);
}
