#include "process/child.h"

#include <poll.h>
#include <signal.h>
#include <sys/pidfd.h>

#include "base/file.h"
#include "base/signals.h"
#include "process/tree.h"
#include "process/verdict.h"

enum {
    CHUNK_SIZE = 64 * 1024,
    /* A pipe holds at most 1 MiB. More than that, after the child's end, is from some other writer. */
    LAST_READS_MAX = 32,
};

static bool sink_is_used(const Sink *sink) {
    return sink->buffer || sink->receive;
}

static void sink_write(const Sink *sink, const char *data, size_t size) {
    Buffer *buffer = sink->buffer;

    if (buffer && sink->keeps_end) {
        buffer_append(buffer, data, size);
        /* Dropping half at a time keeps a flood from being copied over and over. */
        if (buffer->size > sink->limit)
            buffer_erase(buffer, 0, buffer->size - sink->limit / 2);
    } else if (buffer && buffer->size < sink->limit) {
        buffer_append(buffer, data, MIN(size, sink->limit - buffer->size));
    }
    if (sink->receive)
        sink->receive(sink->context, data, size);
}

/* Returns whether there was anything to read. */
static bool read_pipe(int *fd, const Sink *sink) {
    char chunk[CHUNK_SIZE];

    if (*fd < 0)
        return false;
    const ssize_t n = TEMP_FAILURE_RETRY(read(*fd, chunk, sizeof chunk));
    if (n > 0)
        sink_write(sink, chunk, (size_t) n);
    else if (n == 0 || errno != EAGAIN)
        closep(fd);
    return n > 0;
}

static void drain_pipe(int *fd, const Sink *sink) {
    for (int reads = 0; reads < LAST_READS_MAX && read_pipe(fd, sink); reads++)
        continue;
    closep(fd);
}

int child_adopt(Child *child, pid_t pid, int output, const ChildOptions *options) {
    *child = (Child){
        .pid = pid,
        .status = -EAGAIN,
        .options = *options,
        .deadline = options->timeout > 0 ? time_monotonic() + options->timeout : INT64_MAX,
        .pidfd = pidfd_open(pid, 0),
        .pipes = { output, -1 },
    };
    if (child->pidfd >= 0)
        return 0;

    const int r = negative_errno();
    (void) kill(-pid, SIGKILL);
    (void) process_wait(pid);
    closep(&child->pipes[0]);
    return r;
}

static int spawn_with_pipes(Child *child, const ChildOptions *options) {
    AUTO_CLOSE int input = -1, our_out = -1, its_out = -1, our_err = -1, its_err = -1;
    Spawn spawn = options->spawn;

    if (options->input) {
        input = fd_of_data(options->input->data, options->input->size);
        if (input < 0)
            return input;
        spawn.fds[STDIN_FILENO] = input;
    }
    if (sink_is_used(&options->out)) {
        its_out = process_output_pipe(&our_out);
        if (its_out < 0)
            return its_out;
        spawn.fds[STDOUT_FILENO] = its_out;
    }
    if (options->merges_err) {
        spawn.fds[STDERR_FILENO] = spawn.fds[STDOUT_FILENO];
    } else if (sink_is_used(&options->err)) {
        its_err = process_output_pipe(&our_err);
        if (its_err < 0)
            return its_err;
        spawn.fds[STDERR_FILENO] = its_err;
    }

    const pid_t pid = process_spawn(&spawn);
    if (pid < 0)
        return pid;
    const int r = child_adopt(child, pid, take_fd(&our_out), options);
    if (r < 0)
        return r;
    child->pipes[1] = take_fd(&our_err);
    if (options->grace == 0 && verdict_is_fuzz_exec(spawn.argv->items[0]))
        child->options.grace = FUZZ_EXEC_GRACE;
    return 0;
}

int child_start(Child *child, const ChildOptions *options) {
    if (!options->leaves_none)
        return spawn_with_pipes(child, options);

    int r = tree_adopt_orphans();
    if (r == 0)
        r = spawn_with_pipes(child, options);
    if (r < 0)
        tree_stop_adopting();
    return r;
}

static void poll_once(Child *child, int timeout) {
    const int signals = child->options.signals > 0 ? child->options.signals : -1;
    struct pollfd fds[] = {
        { .fd = child->pipes[0], .events = POLLIN },
        { .fd = child->pipes[1], .events = POLLIN },
        { .fd = signals, .events = POLLIN },
        { .fd = child->pidfd, .events = POLLIN },
    };

    if (poll(fds, ARRAY_SIZE(fds), timeout) <= 0)
        return;
    if (fds[0].revents)
        (void) read_pipe(&child->pipes[0], &child->options.out);
    if (fds[1].revents)
        (void) read_pipe(&child->pipes[1], &child->options.err);
    if (fds[2].revents && signals_take_stop(signals))
        child->stopped = true;
    if (fds[3].revents)
        child->status = process_poll(child->pid);
}

static bool should_keep_running(const Child *child) {
    return child->status == -EAGAIN && !child->stopped && time_monotonic() < child->deadline;
}

bool child_wait(Child *child, int timeout) {
    if (should_keep_running(child))
        poll_once(child, MIN(timeout, time_poll_timeout(child->deadline)));
    return should_keep_running(child);
}

void child_wait_until(Child *child, int64_t deadline) {
    while (time_monotonic() < deadline && child_wait(child, time_poll_timeout(deadline)))
        continue;
}

static void terminate(Child *child) {
    const int64_t deadline = time_monotonic() + (child->options.grace ?: CHILD_GRACE);

    (void) kill(-child->pid, SIGTERM);
    /* A stopped process would not act on that. */
    (void) kill(-child->pid, SIGCONT);
    while (child->status == -EAGAIN && time_monotonic() < deadline)
        poll_once(child, time_poll_timeout(deadline));
    /* Signal the whole group, so that a fork cannot escape. Do so even if the child has exited, since it may
     * have left others in the group. */
    (void) kill(-child->pid, SIGKILL);
    if (child->status == -EAGAIN)
        child->status = process_wait(child->pid);
}

ChildEnd child_finish(Child *child) {
    ChildCause cause = CHILD_EXITED;

    if (child->status == -EAGAIN)
        poll_once(child, 0);
    if (child->status == -EAGAIN) {
        cause = time_monotonic() >= child->deadline ? CHILD_TIMED_OUT : CHILD_CUT_SHORT;
        terminate(child);
    }
    if (child->options.leaves_none) {
        tree_kill_children(NULL, 0);
        tree_stop_adopting();
    }
    drain_pipe(&child->pipes[0], &child->options.out);
    drain_pipe(&child->pipes[1], &child->options.err);
    closep(&child->pidfd);
    return (ChildEnd){ child->stopped ? CHILD_STOPPED : cause, child->status, child->options.timeout };
}

ChildEnd child_run(const ChildOptions *options) {
    Child child;

    const int r = child_start(&child, options);
    if (r < 0)
        return (ChildEnd){ .cause = CHILD_NOT_STARTED, .status = r };
    child_wait_until(&child, INT64_MAX);
    return child_finish(&child);
}

int child_status(ChildEnd end) {
    switch (end.cause) {
    case CHILD_TIMED_OUT:
        return -ETIMEDOUT;
    case CHILD_STOPPED:
    case CHILD_CUT_SHORT:
        return -ECANCELED;
    case CHILD_EXITED:
    case CHILD_NOT_STARTED:
        break;
    }
    return end.status;
}

int child_check(ChildEnd end, const char *name, Error *error) {
    const int status = child_status(end);

    if (end.cause == CHILD_TIMED_OUT)
        return error_set(error, status, "%s was ended after %s", name, format_span(end.timeout).text);
    if (status == -ECANCELED)
        return error_set(error, status, "stopped by a signal");
    if (status < 0)
        return error_set(error, status, "cannot run %s: %m", name);
    return status == 0 ? 0 : error_set(error, -EIO, "%s has failed with status %d", name, status);
}

int child_capture(const Strv *argv, int64_t timeout, Buffer *out, Buffer *err) {
    return child_status(child_run(&(ChildOptions){
        .spawn = { .argv = argv, .fds = { SPAWN_NULL, SPAWN_NULL, SPAWN_NULL }, .orphan_signal = SIGKILL },
        .out = { .buffer = out, .limit = CHILD_CAPTURE_MAX },
        .err = { .buffer = err, .limit = CHILD_CAPTURE_MAX },
        .merges_err = out == err,
        .timeout = timeout,
    }));
}
