#include "run.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>

#include "base/signals.h"
#include "cli/cli.h"
#include "fuzzwatch/fuzzwatch.h"
#include "process/spawn.h"
#include "process/tree.h"
#include "signature/excerpt.h"
#include "signature/scan.h"

/* Long enough for a command to remove its container. */
#define GRACE (5 * SECOND)

enum {
    STATUS_INTERRUPTED = 72, /* libFuzzer's */
    STATUS_INCONCLUSIVE = 75,
    STATUS_HUNG = 124,
    STATUS_CANNOT_RUN = 125,
    STATUS_NOT_FOUND = 127,
    STATUS_SIGNAL = 128,
};

DEFINE_CLEANUP(Fuzzwatch *, fuzzwatch_free)

typedef struct Child {
    pid_t pid;
    int status; /* -EAGAIN while it runs */
    int output;
    int signals;
    bool cancelled;
    bool starved;
    Buffer *report;
} Child;

int run_prepare(Error *error) {
    const int r = prctl(PR_SET_CHILD_SUBREAPER, 1) < 0 ? negative_errno() : signals_open(true);
    return r < 0 ? error_set(error, r, "cannot watch over a command: %m") : r;
}

void run_done(Run *run) {
    buffer_done(&run->report);
    signature_done(&run->signature);
}

static bool read_some(Child *child) {
    char chunk[64 * 1024];
    const ssize_t n = child->output < 0 ? 0 : read(child->output, chunk, sizeof chunk);
    if (n > 0)
        excerpt_append(child->report, chunk, (size_t) n);
    else if (n == 0 || errno != EAGAIN)
        closep(&child->output);
    return n > 0;
}

static void attend(Child *child, int timeout) {
    struct pollfd fds[] = { { .fd = child->output, .events = POLLIN },
                            { .fd = child->signals, .events = POLLIN } };
    if (poll(fds, ARRAY_SIZE(fds), timeout) <= 0)
        return;
    if (fds[0].revents)
        (void) read_some(child);
    if (fds[1].revents) {
        child->cancelled |= signals_take_stop(child->signals);
        child->status = process_poll(child->pid);
    }
}

/* Returns the status that the command gave, or would have given had it judged itself. */
static int supervise(Child *child, Bounds bounds) {
    CLEANUP(fuzzwatch_freep) Fuzzwatch *watch = NULL;
    const int r = fuzzwatch_new(getpid(), bounds.budget, FUZZWATCH_BELOW_ROOT, &watch);
    if (r < 0)
        return r;

    while (child->status == -EAGAIN && !child->cancelled) {
        const int verdict = fuzzwatch_check(watch);
        if (verdict == FUZZWATCH_HUNG)
            return STATUS_HUNG;
        if (verdict < 0)
            return verdict;
        if (verdict == FUZZWATCH_INCONCLUSIVE || time_monotonic() >= bounds.deadline)
            return STATUS_INCONCLUSIVE;
        attend(child, fuzzwatch_timeout(watch));
    }

    FuzzwatchReport account;
    fuzzwatch_report(watch, &account);
    /* What the verdict would be, had the budget run out just now. */
    child->starved = fuzzwatch_verdict(1, account.wall, account.lost) == FUZZWATCH_INCONCLUSIVE;
    return child->status;
}

static void end_child(Child *child) {
    const int64_t deadline = time_monotonic() + GRACE;
    if (child->status == -EAGAIN) {
        (void) kill(-child->pid, SIGTERM);
        (void) kill(-child->pid, SIGCONT);
    }
    while (child->status == -EAGAIN && time_monotonic() < deadline)
        attend(child, time_poll_timeout(deadline));
    if (child->status == -EAGAIN) /* a whole group at once, which no fork outruns */
        (void) kill(-child->pid, SIGKILL);
    tree_kill_children(NULL, 0);

    /* A pipe holds at most 1 MiB. More would be from a writer that is no descendant. */
    for (int reads = 0; reads < 32 && read_some(child); reads++)
        continue;
}

/* The report alone gives the signature, so one that is kept can be read again under a later rule. */
static void sign(Run *run, const Options *options) {
    excerpt_finish(&run->report);
    signature_done(&run->signature);
    run->signature = signature_of(run->report.data, run->report.size, &options->keys);
}

static void add_ending(Buffer *report, int status) {
    if (report->size > 0 && report->data[report->size - 1] != '\n')
        buffer_puts(report, "\n");
    if (status == STATUS_HUNG)
        buffer_puts(report, SIGNATURE_ENDING "hung\n");
    else if (status > STATUS_SIGNAL && status < STATUS_SIGNAL + NSIG)
        buffer_printf(report, SIGNATURE_ENDING "signal %d\n", status - STATUS_SIGNAL);
    else
        buffer_printf(report, SIGNATURE_ENDING "exit status %d\n", status);
}

static int refuse(const Run *run, const char *command, int status, Error *error) {
    Span text = span_of(buffer_text(&run->report), run->report.size), line = { 0 };
    while (span_is_empty(line) && !span_is_empty(text))
        line = span_trim(span_take_last_line(&text));
    if (span_is_empty(line))
        return error_set(error, -ENOEXEC, "%s could not run the input, and exited with status %d", command,
                         status);
    return error_set(error, -ENOEXEC, "%.*s", SPAN_ARGS(line));
}

static int judge(Run *run, const Options *options, int status, bool starved, Error *error) {
    if (status == EXIT_SUCCESS)
        return 0;
    if (status == STATUS_HUNG)
        add_ending(&run->report, status);
    sign(run, options);

    run->outcome = OUTCOME_FAILED;
    /* A target that fails as it starts prints a report too, which says nothing of the input. */
    if (run->signature.found && status != STATUS_CANNOT_RUN) {
        /* An engine's own timeout is by the wall clock. */
        const bool doubtful = status == STATUS_INCONCLUSIVE || (starved && status != STATUS_HUNG);
        if (run->signature.kind == KIND_TIMEOUT && doubtful)
            run->outcome = OUTCOME_INCONCLUSIVE;
    } else if (status == EXIT_CONFIG || (status > STATUS_HUNG && status <= STATUS_NOT_FOUND)) {
        return refuse(run, options->command[0], status, error);
    } else if (status == STATUS_INCONCLUSIVE || status == STATUS_INTERRUPTED ||
               status == STATUS_SIGNAL + SIGTERM || status == STATUS_SIGNAL + SIGKILL) {
        run->outcome = OUTCOME_INCONCLUSIVE;
    } else {
        add_ending(&run->report, status);
        sign(run, options);
    }
    return 0;
}

static int start_child(const Options *options, const char *input, Child *child) {
    CLEANUP(strv_done) Strv argv = { 0 };
    strv_add_array(&argv, options->command);
    strv_take(&argv, input[0] == '-' ? xasprintf("./%s", input) : xstrdup(input));

    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return negative_errno();
    AUTO_CLOSE int ours = ends[0], theirs = ends[1];
    (void) fcntl(ours, F_SETFL, O_NONBLOCK);
    child->pid = process_spawn(&(Spawn){
        .argv = &argv, .fds = { SPAWN_NULL, theirs, theirs }, .orphan_signal = SIGTERM, .expendable = true });
    if (child->pid < 0)
        return child->pid;
    child->output = take_fd(&ours);
    return 0;
}

int run_once(const Options *options, int signals, const char *input, Bounds bounds, Run *ret_run,
             Error *error) {
    CLEANUP(run_done) Run run = { 0 };
    Child child = { .status = -EAGAIN, .signals = signals, .report = &run.report };
    const int64_t start = time_monotonic();
    int r = start_child(options, input, &child);
    if (r < 0)
        return error_set(error, r, "cannot run %s: %m", options->command[0]);

    const int status = supervise(&child, bounds);
    run.duration = time_monotonic() - start;
    end_child(&child);
    closep(&child.output);
    if (child.cancelled)
        return error_set(error, -ECANCELED, "stopped by a signal");
    if (status < 0)
        return error_set(error, status, "cannot watch %s: %m", options->command[0]);

    r = judge(&run, options, status, child.starved, error);
    if (r < 0)
        return r;
    *ret_run = run;
    run = (Run){ 0 };
    return 0;
}
