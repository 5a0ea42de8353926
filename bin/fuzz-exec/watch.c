#include "watch.h"

#include <poll.h>
#include <signal.h>

#include "base/signals.h"
#include "base/splitter.h"
#include "cli/cli.h"
#include "cli/output.h"
#include "fuzzwatch/fuzzwatch.h"
#include "process/spawn.h"

/* Most replays are over before it is worth asking the daemon for a container's process. */
#define FIND_ROOT_AFTER SECOND

typedef struct Replay {
    const Runner *runner;
    Run *run;
    Splitter splitter;
    Signs signs;
    Fuzzwatch *watch;
    int64_t earlier_cpu; /* under the watches before this one */
} Replay;

static void replay_done(Replay *replay) {
    splitter_done(&replay->splitter);
    (void) fuzzwatch_free(replay->watch);
}

static void take_line(Replay *replay, const Line *line) {
    replay->run->engine->read_line(&replay->signs, line->text);
    if (isatty(STDOUT_FILENO))
        output_foreign("", line->text);
}

static bool copy_output(Replay *replay) {
    char chunk[32768];
    const char *data = chunk;
    Line line;

    const ssize_t n = replay->run->output < 0 ? 0 : read(replay->run->output, chunk, sizeof chunk);
    if (n == 0)
        closep(&replay->run->output);
    if (n <= 0)
        return false;
    if (!isatty(STDOUT_FILENO))
        (void) fwrite(chunk, 1, (size_t) n, stdout);
    for (size_t size = (size_t) n; splitter_next(&replay->splitter, &data, &size, &line);)
        take_line(replay, &line);
    (void) fflush(stdout);
    return true;
}

/* On a host that campaigns fill, a helper never gets the half of a core that a verdict needs. So it goes
 * on for as long as it gets a twentieth, and has hung once it has computed for twice its budget. */
static int bear_with(Replay *replay, int64_t budget) {
    FuzzwatchReport report;

    fuzzwatch_report(replay->watch, &report);
    replay->earlier_cpu += report.cpu;
    if (replay->earlier_cpu / 2 >= budget)
        return FUZZWATCH_HUNG;
    if (report.cpu < report.wall / 20)
        return FUZZWATCH_INCONCLUSIVE;
    replay->watch = fuzzwatch_free(replay->watch);
    return FUZZWATCH_CONTINUE;
}

/* A container that we cannot see is judged by its client, and so by the clock alone. */
static int judge(Replay *replay, int64_t budget, int64_t began) {
    Run *run = replay->run;
    Usage usage;

    if (!replay->watch && replay->runner == &docker_runner) {
        if (time_monotonic() - began < FIND_ROOT_AFTER)
            return FUZZWATCH_CONTINUE;
        (void) replay->runner->measure(run, &usage);
        if (run->root == 0 && time_monotonic() - began < MINUTE)
            return FUZZWATCH_CONTINUE;
    }
    if (!replay->watch)
        (void) fuzzwatch_new(run->root > 0 ? run->root : run->pid, budget, 0, &replay->watch);
    const int verdict = replay->watch ? MAX(fuzzwatch_check(replay->watch), 0) : FUZZWATCH_CONTINUE;
    return verdict == FUZZWATCH_INCONCLUSIVE && run->replay_millicores > 0 ? bear_with(replay, budget)
                                                                           : verdict;
}

static int give_verdict(Replay *replay, int verdict) {
    char text[FUZZWATCH_TEXT_MAX];
    FuzzwatchReport report;

    fuzzwatch_report(replay->watch, &report);
    (void) fuzzwatch_format(&report, text, sizeof text);
    log_info("%s: %s", fuzzwatch_verdict_name(verdict), text);
    return verdict == FUZZWATCH_HUNG ? EXIT_HUNG : EXIT_INCONCLUSIVE;
}

/* Returns the status with which we end it, or 0 once our child has ended by itself. */
static int await_child(Replay *replay, int64_t budget, int signals, int *ret_status) {
    Run *run = replay->run;
    const int64_t began = time_monotonic();

    while ((*ret_status = process_poll(run->pid)) == -EAGAIN) {
        struct pollfd fds[] = { { .fd = signals, .events = POLLIN },
                                { .fd = run->output, .events = POLLIN } };
        (void) poll(fds, ARRAY_SIZE(fds), replay->watch ? MAX(fuzzwatch_timeout(replay->watch), 10) : 100);
        (void) copy_output(replay);
        const int verdict = judge(replay, budget, began);
        const int ours = signals_take_stop(signals) ? 128 + SIGTERM
                         : verdict                  ? give_verdict(replay, verdict)
                                                    : 0;
        if (ours != 0) {
            replay->runner->signal(run, SIGKILL);
            (void) kill(run->pid, SIGKILL);
            *ret_status = process_wait(run->pid);
            return ours;
        }
    }
    return 0;
}

static bool is_from_outside(int64_t status) {
    return status == 128 + SIGKILL || status == 128 + SIGTERM || status == 128 + SIGINT ||
           status == 128 + SIGHUP;
}

static int follow(const Runner *runner, Run *run, int64_t budget, int signals, Signs *ret_signs) {
    CLEANUP(replay_done) Replay replay = { runner, run, .splitter.limit = 64 * KIB };
    Ending ending = { .status = ABSENT };
    int ours, status, r;
    Error error;
    Line line;

    do {
        ours = await_child(&replay, budget, signals, &status);
        for (int reads = 0; reads < 64 && copy_output(&replay);)
            reads++;
        r = runner->finish(run, status, &ending, &error);
    } while (r == 0 && ours == 0);
    if (splitter_finish(&replay.splitter, &line))
        take_line(&replay, &line);
    *ret_signs = replay.signs;

    if (ours != 0)
        return ours;
    if (r < 0)
        return cli_fail(EXIT_CANNOT_RUN, "%s", error.message);
    /* Its silence must not pass for an input that does no harm. */
    if (ending.status == ABSENT || ending.cut_off || replay.signs.interrupted ||
        is_from_outside(ending.status))
        return cli_fail(EXIT_INCONCLUSIVE, "%s was ended from outside", run->target_name);
    if (!replay.signs.alive || replay.signs.misconfigured)
        return cli_fail(EXIT_CANNOT_RUN, "%s did not get as far as the input: %s", run->target_name,
                        replay.signs.complaint);
    return (int) ending.status;
}

int watch_replay(Run *run, int64_t budget, int signals, Signs *ret_signs) {
    const Runner *runner = runner_of(run->target);
    Error error;

    *ret_signs = (Signs){ 0 };
    run->root = 0;
    const int status = runner->start(run, &error) < 0 ? cli_fail(EXIT_CANNOT_RUN, "%s", error.message)
                                                      : follow(runner, run, budget, signals, ret_signs);
    if (runner->clean(run, &error) < 0)
        log_warning("%s", error.message);
    return status;
}
