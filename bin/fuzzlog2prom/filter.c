#include "filter.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/signals.h"
#include "cli/cli.h"
#include "outputs.h"
#include "progress.h"
#include "state.h"
#include "tail.h"

#define TICK (500 * MSEC)
/* Within this time after the last input, all that it said has been published. */
#define SETTLING_TIME (5 * TICK)
/* How long to wait for a status line before saying that none has come. */
#define NO_STATUS_DELAY (5 * SECOND)

typedef struct Filter {
    const Options *options;
    int input;
    LogReader reader;
    Outputs outputs;
    Tail tail;
    bool read_since_warning;
    bool ended, failed; /* the input */
    bool warned_of_none, warned_of_overflow;
    int64_t started, last_input, last_tick; /* monotonic */
} Filter;

static void load_state(LogReader *reader, const char *path) {
    CLEANUP(buffer_done) Buffer text = { 0 };
    Error error;
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    int r = fd < 0 ? negative_errno() : fd_read_all(fd, LOG_STATE_SIZE_MAX, &text);
    if (r == -ENOENT)
        return;
    r = r < 0 ? error_set(&error, r, "%m") : log_state_load(reader, buffer_text(&text), text.size, &error);
    if (r < 0)
        log_warning("cannot use %s: %s; the totals start again", path, error.message);
}

/* Whether to exit because the events cannot be written. Under --marks a supervisor restarts us, and unread
 * input waits in the pipe. Without it we read on, since closing the pipe would kill the engine. */
static bool must_exit_for_restart(const Filter *filter) {
    return filter->options->marks && filter->options->events && filter->outputs.stdout_error < 0;
}

static bool is_over(const Filter *filter) {
    return filter->ended || filter->failed || must_exit_for_restart(filter);
}

/* Returns the number of bytes that it read. */
static size_t read_once(Filter *filter) {
    static char data[64 * 1024];
    const ssize_t n = read(filter->input, data, sizeof data);
    if (n < 0 && errno != EAGAIN && errno != EINTR) {
        log_error("cannot read %s: %m", filter->options->log ? filter->options->log : "the input");
        filter->failed = true;
    }
    filter->ended = n == 0;
    if (n <= 0)
        return 0;

    log_reader_feed(&filter->reader, data, (size_t) n, time_now());
    outputs_pass(&filter->outputs, &filter->reader, data, (size_t) n);
    tail_add(&filter->tail, data, (size_t) n);
    filter->read_since_warning = true;
    filter->last_input = time_monotonic();
    return (size_t) n;
}

/* Reads what is waiting now, and little more, however fast the writer is. */
static void drain(Filter *filter) {
    struct pollfd input = { .fd = filter->input, .events = POLLIN };
    int waiting = 0;
    (void) ioctl(filter->input, FIONREAD, &waiting);
    /* One byte more finds the end of the input, if that is waiting too. */
    int64_t left =
        filter->reader.options.recorded && filter->options->drain ? INT64_MAX : waiting + INT64_C(1);
    while (left > 0 && !is_over(filter) && poll(&input, 1, 0) > 0) {
        const size_t size = read_once(filter);
        left -= (int64_t) MAX(size, 1);
    }
}

/* Warns once while the input lasts, and again at its end if more has come: the last line often says why. */
static void warn_if_no_status(Filter *filter, bool ended) {
    const bool is_due = filter->warned_of_none
                            ? ended && filter->read_since_warning
                            : ended || time_monotonic() - filter->started >= NO_STATUS_DELAY;

    if (is_due && progress_warn_if_none(&filter->reader.fuzzers, &filter->tail, ended)) {
        filter->warned_of_none = true;
        filter->read_since_warning = false;
    }
}

static void warn(Filter *filter, bool ended) {
    const FuzzerSet *fuzzers = &filter->reader.fuzzers;
    if (!filter->options->marks)
        warn_if_no_status(filter, ended);
    if (fuzzers->overflowed && !filter->warned_of_overflow)
        log_warning("the input has more than %d targets; the later ones are left out", FUZZERS_MAX);
    filter->warned_of_overflow = fuzzers->overflowed;
}

static int64_t next_tick(const Filter *filter) {
    const bool settled = filter->last_tick - filter->last_input >= SETTLING_TIME;
    return filter->last_tick + (settled && filter->outputs.metrics.error == 0 ? HEARTBEAT / 2 : TICK);
}

static void tick(Filter *filter) {
    filter->last_tick = time_monotonic();
    log_reader_tick(&filter->reader);
    outputs_pass(&filter->outputs, &filter->reader, NULL, 0);
    outputs_publish(&filter->outputs, &filter->reader, filter->last_tick);
    warn(filter, false);
}

static void follow(Filter *filter, int signals) {
    const bool watches_stdout = filter->options->marks && filter->options->events;
    while (!is_over(filter)) {
        struct pollfd fds[] = {
            { .fd = filter->input, .events = POLLIN },
            { .fd = signals, .events = POLLIN },
            { .fd = watches_stdout ? STDOUT_FILENO : -1 },
        };
        (void) poll(fds, ARRAY_SIZE(fds), time_poll_timeout(next_tick(filter)));

        if (fds[2].revents) {
            log_error("cannot write the output: %s", strerror(EPIPE));
            filter->outputs.stdout_error = -EPIPE;
        } else if (fds[1].revents && signals_take_stop(signals)) {
            drain(filter);
            return;
        } else if (fds[0].revents)
            (void) read_once(filter);
        if (!is_over(filter) && time_monotonic() >= next_tick(filter))
            tick(filter);
    }
}

int filter_run(const Options *options, int input) {
    struct stat st;
    if (fstat(input, &st) < 0)
        return cli_fail(EXIT_FAILURE, "cannot read the input: %m");
    AUTO_CLOSE int signals = signals_open(false);
    if (signals < 0)
        return cli_fail(EXIT_FAILURE, "cannot wait for signals: %s", strerror(-signals));

    Filter filter = { .options = options, .input = input, .outputs = outputs_new(options) };
    filter.started = filter.last_input = filter.last_tick = time_monotonic();
    log_reader_init(&filter.reader, &(LogOptions){ .target = options->target,
                                                   .marks = options->marks,
                                                   .events = options->events,
                                                   .recorded = S_ISREG(st.st_mode) });
    if (options->state)
        load_state(&filter.reader, options->state);

    if (options->drain)
        drain(&filter);
    else
        follow(&filter, signals);

    log_reader_finish(&filter.reader, filter.ended);
    const bool written = outputs_finish(&filter.outputs, &filter.reader);
    if (!filter.failed)
        warn(&filter, true);
    log_reader_done(&filter.reader);
    outputs_done(&filter.outputs);
    return written && !filter.failed ? EXIT_SUCCESS : EXIT_FAILURE;
}
