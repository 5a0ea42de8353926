#include "watch.h"

#include <signal.h>

#include "base/splitter.h"
#include "cli/cli.h"
#include "cli/output.h"
#include "fuzzwatch/fuzzwatch.h"
#include "process/child.h"

/* Most replays are over before it is worth asking the daemon for a container's process. */
#define FIND_ROOT_AFTER SECOND

/* And most inputs of a batch are over before it is worth watching them. */
#define WATCH_INPUT_AFTER (50 * MSEC)

typedef struct Replay {
    const Runner *runner;
    Run *run;
    WatchOptions watching;
    bool on_terminal; /* a person reads the output */
    bool mid_line;
    Splitter splitter;
    Signs signs;
    Child child;

    bool starting;       /* the engine's start-up is being timed, and not yet the input */
    int64_t input_began; /* by the monotonic clock; 0 unless each input has its own budget */
    Fuzzwatch *watch;
    int64_t earlier_cpu; /* under the watches before this one */
    int judgement;       /* a verdict of fuzzwatch */
    bool called_hung;
    int killed_with;
    FuzzwatchReport account;
    int64_t longest_stall; /* under all watches */
} Replay;

static bool outwaits_starvation;

void watch_outwait_starvation(void) {
    outwaits_starvation = true;
}

static void replay_done(Replay *replay) {
    splitter_done(&replay->splitter);
    (void) fuzzwatch_free(replay->watch);
}

static void restart_watch(Replay *replay) {
    replay->watch = fuzzwatch_free(replay->watch);
    replay->earlier_cpu = 0;
}

static void take_line(Replay *replay, const Line *line) {
    const WatchOptions *watching = &replay->watching;

    replay->run->engine->read_line(&replay->signs, line->text);
    if (watching->begins_input && watching->begins_input(watching->context, line->text)) {
        replay->input_began = time_monotonic();
        restart_watch(replay);
    }
    if (replay->on_terminal && !replay->watching.silent)
        output_foreign("", line->text);
}

static void copy_output(void *context, const char *data, size_t size) {
    Replay *replay = context;
    Line line;

    if (!replay->on_terminal && !replay->watching.silent) {
        (void) fwrite(data, 1, size, stdout);
        replay->mid_line = data[size - 1] != '\n';
    }
    while (splitter_next(&replay->splitter, &data, &size, &line))
        take_line(replay, &line);
    (void) fflush(stdout);
}

/* Notes how the host has treated the run under the present watch. Returns whether it has starved it. A run
 * that ends before the watch's second look seems starved too, but has then lost next to no time. */
static bool note_starvation(Replay *replay, const FuzzwatchReport *report) {
    const bool is_starved = report->cpu < report->wall / 20 && report->lost >= report->wall / 2;

    replay->longest_stall = MAX(replay->longest_stall, is_starved ? report->lost : report->longest_stall);
    return is_starved;
}

/* fuzzwatch gives no verdict on a run that gets less than half of a core, and on a busy host a helper's run
 * never gets that much. So we let it go on while it gets a twentieth of a core, and call it hung once its CPU
 * time is twice its budget. */
static int judge_starved(Replay *replay, int64_t budget) {
    FuzzwatchReport report;

    fuzzwatch_report(replay->watch, &report);
    replay->earlier_cpu += report.cpu;
    if (replay->earlier_cpu / 2 >= budget)
        return FUZZWATCH_HUNG;
    if (note_starvation(replay, &report) && !outwaits_starvation)
        return FUZZWATCH_INCONCLUSIVE;
    replay->watch = fuzzwatch_free(replay->watch);
    return FUZZWATCH_CONTINUE;
}

/* A container that we cannot see is judged by its client, and so by the clock alone. */
static int judge(Replay *replay, int64_t began) {
    Run *run = replay->run;

    if (replay->starting && replay->signs.alive) {
        replay->starting = false;
        restart_watch(replay);
    }
    if (time_monotonic() - replay->input_began < WATCH_INPUT_AFTER)
        return FUZZWATCH_CONTINUE;
    const int64_t budget =
        replay->starting ? verdict_start_up_limit(replay->watching.budget) : replay->watching.budget;

    if (!replay->watch && replay->runner->find_root && run->root == 0) {
        if (time_monotonic() - began < FIND_ROOT_AFTER)
            return FUZZWATCH_CONTINUE;
        run->root = replay->runner->find_root(run);
        if (run->root == 0 && time_monotonic() - began < MINUTE)
            return FUZZWATCH_CONTINUE;
    }
    if (!replay->watch)
        (void) fuzzwatch_new(run->root > 0 ? run->root : run->pid, budget, 0, &replay->watch);
    const int verdict = replay->watch ? MAX(fuzzwatch_check(replay->watch), 0) : FUZZWATCH_CONTINUE;
    const bool is_patient =
        outwaits_starvation || run->replay_millicores > 0 || replay->watching.begins_input;
    return verdict == FUZZWATCH_INCONCLUSIVE && is_patient ? judge_starved(replay, budget) : verdict;
}

static sigset_t hung_signal(void) {
    sigset_t set;
    (void) sigemptyset(&set);
    (void) sigaddset(&set, SIGWINCH);
    return set;
}

void watch_accept_hung_signal(void) {
    const sigset_t set = hung_signal();
    (void) sigprocmask(SIG_BLOCK, &set, NULL);
}

/* The signal is never pending unless it is blocked. */
static bool is_called_hung(void) {
    const sigset_t set = hung_signal();
    return sigtimedwait(&set, NULL, &(struct timespec){ 0 }) > 0;
}

/* fuzz-trace prints where the target hangs, and then ends. */
static void await_stack(Replay *replay) {
    replay->runner->signal(replay->run, SIGWINCH);
    child_wait_until(&replay->child, time_monotonic() + VERDICT_STACK_TIMEOUT);
}

/* Returns once our child has ended: by itself, or for a judgement or a stop. */
static int await_child(Replay *replay, Error *error) {
    const ChildOptions options = { .out = { .receive = copy_output, .context = replay },
                                   .signals = replay->watching.signals };
    const int64_t began = time_monotonic();
    Child *child = &replay->child;
    Run *run = replay->run;

    const int r = child_adopt(child, run->pid, take_fd(&run->output), &options);
    if (r < 0)
        return error_set(error, r, "cannot watch %s: %m", run->target_name);
    while (replay->judgement == FUZZWATCH_CONTINUE &&
           child_wait(child, replay->watch ? MAX(fuzzwatch_timeout(replay->watch), 10) : 100)) {
        replay->called_hung = is_called_hung();
        replay->judgement = replay->called_hung ? FUZZWATCH_HUNG : judge(replay, began);
    }
    if (replay->watch) {
        fuzzwatch_report(replay->watch, &replay->account);
        (void) note_starvation(replay, &replay->account);
    }
    if (replay->judgement == FUZZWATCH_HUNG && run->tracer.count > 0)
        await_stack(replay);
    /* A target has nothing to save, so it gets no grace. */
    if (child->status == -EAGAIN) {
        replay->runner->signal(run, SIGKILL);
        (void) kill(child->pid, SIGKILL);
    }
    (void) child_finish(child);
    return 0;
}

/* Says why, on a line of its own. */
PRINTF(4, 5)
static RunVerdict conclude(const Replay *replay, RunVerdictKind kind, int status, const char *format, ...) {
    va_list ap;
    va_start(ap, format);
    AUTO_FREE char *why = xvasprintf(format, ap);
    va_end(ap);

    if (replay->mid_line)
        (void) putchar('\n');
    (void) fflush(stdout);
    if (!replay->watching.silent)
        log_info("%s", why);
    return (RunVerdict){ kind, status };
}

static RunVerdict verdict_of_judgement(const Replay *replay) {
    const char *name = fuzzwatch_verdict_name(replay->judgement);
    char account[FUZZWATCH_TEXT_MAX];

    (void) fuzzwatch_format(&replay->account, account, sizeof account);
    if (replay->judgement == FUZZWATCH_INCONCLUSIVE)
        return conclude(replay, VERDICT_INCONCLUSIVE, EXIT_INCONCLUSIVE, "%s: %s", name, account);
    if (replay->starting)
        return conclude(replay, VERDICT_CANNOT_RUN, EXIT_CANNOT_RUN,
                        "%s did not get as far as the input: it was still starting after %s",
                        replay->run->target_name, format_duration(replay->account.wall).text);
    return conclude(replay, VERDICT_HUNG, EXIT_HUNG, "%s: %s", name, account);
}

static bool is_from_outside(int64_t status) {
    return status == EXIT_SIGNAL + SIGKILL || status == EXIT_SIGNAL + SIGTERM ||
           status == EXIT_SIGNAL + SIGINT || status == EXIT_SIGNAL + SIGHUP;
}

static RunVerdict verdict_of_ending(Replay *replay, const Ending *ending) {
    const char *name = replay->run->target_name;
    const Signs *signs = &replay->signs;

    if (ending->status == EXIT_SIGNAL + SIGKILL && ending->oom_killed && signs->alive)
        return conclude(replay, VERDICT_OUT_OF_MEMORY, EXIT_INCONCLUSIVE,
                        "the kernel has killed %s for lack of memory", name);
    /* Its silence must not pass for an input that does no harm. */
    if (ending->status == ABSENT || ending->cut_off || signs->interrupted ||
        is_from_outside(ending->status)) {
        if (signs->alive && ending->status > 0 && !ending->cut_off)
            replay->killed_with = (int) ending->status;
        return conclude(replay, VERDICT_INCONCLUSIVE, EXIT_INCONCLUSIVE, "%s was ended from outside", name);
    }
    if (!signs->alive || signs->misconfigured)
        return conclude(replay, VERDICT_CANNOT_RUN, EXIT_CANNOT_RUN, "%s did not get as far as the input: %s",
                        name, signs->complaint);
    return (RunVerdict){ ending->status == 0 ? VERDICT_PASSED : VERDICT_FAILED, (int) ending->status };
}

/* A target may fail, or be writing its report, just as its time runs out. */
static bool has_failed_after_all(const Replay *replay, const Ending *ending) {
    return replay->judgement == FUZZWATCH_HUNG && ending->status > 0 && ending->status != EXIT_HUNG &&
           !is_from_outside(ending->status);
}

static RunVerdict follow(Replay *replay) {
    Ending ending = { .status = ABSENT };
    Error error;
    Line line;
    int r;

    do {
        r = await_child(replay, &error);
        if (r == 0)
            r = replay->runner->finish(replay->run, replay->child.status, &ending, &error);
    } while (r == 0 && !replay->child.stopped && replay->judgement == FUZZWATCH_CONTINUE);
    if (splitter_finish(&replay->splitter, &line))
        take_line(replay, &line);

    if (replay->child.stopped)
        return (RunVerdict){ VERDICT_INCONCLUSIVE, EXIT_SIGNAL + SIGTERM };
    if (replay->judgement != FUZZWATCH_CONTINUE && !has_failed_after_all(replay, &ending))
        return verdict_of_judgement(replay);
    if (r < 0)
        return conclude(replay, VERDICT_CANNOT_RUN, EXIT_CANNOT_RUN, "%s", error.message);
    return verdict_of_ending(replay, &ending);
}

WatchResult watch_run(Run *run, WatchOptions watching) {
    CLEANUP(replay_done) Replay replay = {
        .runner = runner_of(run->target),
        .run = run,
        .watching = watching,
        /* fuzz-triage may read our output through a pseudo-terminal, and it is no person. */
        .on_terminal = isatty(STDOUT_FILENO) && !getenv(VERDICT_FD_VARIABLE),
        .splitter.limit = 64 * KIB,
        .starting = run->engine->tells_start,
    };
    Error error;

    run->root = 0;
    const bool has_started = replay.runner->start(run, &error) >= 0;
    if (!has_started)
        signs_complain(&replay.signs, error.message, true);
    const RunVerdict verdict =
        has_started ? follow(&replay)
                    : conclude(&replay, VERDICT_CANNOT_RUN, EXIT_CANNOT_RUN, "%s", error.message);
    if (replay.runner->clean(run, &error) < 0)
        log_warning("%s", error.message);
    return (WatchResult){ verdict,
                          replay.signs,
                          replay.account.scheduled,
                          replay.called_hung,
                          replay.killed_with,
                          replay.longest_stall };
}
