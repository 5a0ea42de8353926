#include "run.h"

#include <signal.h>

#include "base/signals.h"
#include "base/splitter.h"
#include "base/text.h"
#include "cli/cli.h"
#include "fuzzwatch/fuzzwatch.h"
#include "process/cgroup.h"
#include "process/child.h"
#include "process/sanitizers.h"
#include "process/verdict.h"
#include "signature/excerpt.h"
#include "signature/scan.h"

DEFINE_CLEANUP(Fuzzwatch *, fuzzwatch_free)

/* The command, while it runs. */
typedef struct Execution {
    Child child;
    int verdict; /* the pipe on which fuzz-exec writes its verdict */
    int64_t oom_kills_before;
    Splitter lines;
    bool at_input;      /* libFuzzer has said that its start-up is over */
    int64_t wall, lost; /* as fuzzwatch counts them */
    Buffer *report;
    Transcript *transcript;
} Execution;

/* How a run has ended. */
typedef struct RunEnd {
    RunVerdict verdict;
    bool from_fuzz_exec; /* the verdict is fuzz-exec's own, not a guess from the status */
    bool starved;
} RunEnd;

static void execution_done(Execution *execution) {
    closep(&execution->verdict);
    splitter_done(&execution->lines);
}

int run_open_signals(Error *error) {
    const int r = signals_open(true);
    return r < 0 ? error_set(error, r, "cannot watch over a command: %m") : r;
}

void input_run_done(InputRun *run) {
    buffer_done(&run->report);
    signature_done(&run->signature);
    json_decref(TAKE(run->answers));
}

static void take_output(void *context, const char *data, size_t size) {
    Execution *execution = context;
    Line line;

    excerpt_append(execution->report, data, size);
    while ((!execution->at_input || execution->transcript) &&
           splitter_next(&execution->lines, &data, &size, &line)) {
        execution->at_input |= startswith(line.text, "Running: ") != NULL;
        if (execution->transcript)
            transcript_read_line(execution->transcript, &line);
    }
}

/* Returns a verdict of fuzzwatch, or a negative errno. With until_input, it also returns once libFuzzer has
 * finished starting up and begins the input. */
static int watch_execution(Execution *execution, int64_t budget, int64_t deadline, bool until_input) {
    CLEANUP(fuzzwatch_freep) Fuzzwatch *watch = NULL;
    const int r = fuzzwatch_new(getpid(), budget, FUZZWATCH_BELOW_ROOT, &watch);
    if (r < 0)
        return r;

    while (execution->child.status == -EAGAIN && !execution->child.stopped &&
           !(until_input && execution->at_input)) {
        const int judgement = fuzzwatch_check(watch);
        if (judgement != FUZZWATCH_CONTINUE)
            return judgement;
        if (time_monotonic() >= deadline)
            return FUZZWATCH_INCONCLUSIVE;
        (void) child_wait(&execution->child, fuzzwatch_timeout(watch));
    }

    FuzzwatchReport account;
    fuzzwatch_report(watch, &account);
    execution->wall += account.wall;
    execution->lost += account.lost;
    return FUZZWATCH_CONTINUE;
}

/* On SIGWINCH our child, which is fuzz-trace or fuzz-exec, prints where the target hangs, and then ends. */
static void await_stack(Execution *execution, int64_t deadline) {
    (void) kill(execution->child.pid, SIGWINCH);
    child_wait_until(&execution->child, MIN(deadline, time_monotonic() + VERDICT_STACK_TIMEOUT));
}

static RunEnd end_by_itself(const Execution *execution) {
    RunEnd end = { .verdict = verdict_of_status(execution->child.status) };

    /* What fuzzwatch would say, had the budget run out just now. */
    end.starved = fuzzwatch_verdict(1, execution->wall, execution->lost) == FUZZWATCH_INCONCLUSIVE;
    end.from_fuzz_exec = verdict_read(execution->verdict, execution->child.status, &end.verdict);
    if (!end.from_fuzz_exec && execution->child.status == EXIT_SIGNAL + SIGKILL &&
        cgroup_oom_kills() > execution->oom_kills_before)
        end.verdict.kind = VERDICT_OUT_OF_MEMORY;
    return end;
}

static int supervise(Execution *execution, RunLimits limits, int64_t start_up, RunEnd *ret_end) {
    int judgement = watch_execution(execution, start_up, limits.deadline, true);
    if (judgement == FUZZWATCH_CONTINUE && execution->child.status == -EAGAIN)
        judgement = watch_execution(execution, limits.budget, limits.deadline, false);
    if (judgement < 0)
        return judgement;

    if (judgement == FUZZWATCH_CONTINUE) {
        *ret_end = end_by_itself(execution);
        return 0;
    }
    if (judgement == FUZZWATCH_HUNG && !limits.skips_stack)
        await_stack(execution, limits.deadline);
    *ret_end =
        (RunEnd){ .verdict = verdict_of_status(judgement == FUZZWATCH_HUNG ? EXIT_HUNG : EXIT_INCONCLUSIVE) };
    return 0;
}

static ChildEnd finish(Execution *execution) {
    const ChildEnd end = child_finish(&execution->child);
    Line line;

    if (execution->transcript && splitter_finish(&execution->lines, &line))
        transcript_read_line(execution->transcript, &line);
    return end;
}

/* The signature depends only on the report, so a stored report can be signed again when the rules change. */
static void sign(InputRun *run, const Options *options) {
    excerpt_finish(&run->report);
    signature_done(&run->signature);
    run->signature = signature_of(run->report.data, run->report.size, &options->keys);
}

static void add_ending(Buffer *report, RunVerdict verdict) {
    if (report->size > 0 && report->data[report->size - 1] != '\n')
        buffer_puts(report, "\n");
    if (verdict.kind == VERDICT_HUNG)
        buffer_puts(report, SIGNATURE_ENDING "hung\n");
    else if (verdict.kind == VERDICT_OUT_OF_MEMORY)
        buffer_puts(report, SIGNATURE_ENDING SIGNATURE_OUT_OF_MEMORY "\n");
    else if (verdict.status > EXIT_SIGNAL && verdict.status < EXIT_SIGNAL + NSIG)
        buffer_printf(report, SIGNATURE_ENDING "signal %d\n", verdict.status - EXIT_SIGNAL);
    else
        buffer_printf(report, SIGNATURE_ENDING "exit status %d\n", verdict.status);
}

static int explain_cannot_run(const InputRun *run, const char *command, int status, Error *error) {
    Span text = span_of(buffer_text(&run->report), run->report.size), line = { 0 };
    while (span_is_empty(line) && !span_is_empty(text))
        line = span_trim(span_take_last_line(&text));
    if (span_is_empty(line))
        return error_set(error, -ENOEXEC, "%s could not run the input, and exited with status %d", command,
                         status);
    (void) span_take(&line, "fuzz-trace: ");
    return error_set(error, -ENOEXEC, "%.*s", SPAN_ARGS(line));
}

static int judge(InputRun *run, const Options *options, RunEnd end, Error *error) {
    const RunVerdict verdict = end.verdict;

    if (verdict.kind == VERDICT_PASSED)
        return 0;
    if (verdict.kind == VERDICT_HUNG)
        add_ending(&run->report, verdict);
    sign(run, options);

    /* A target that fails as it starts prints a report too, which says nothing of the input. */
    const bool never_started =
        verdict.kind == VERDICT_CANNOT_RUN && (end.from_fuzz_exec || verdict.status == EXIT_CANNOT_RUN);
    run->outcome = OUTCOME_FAILED;
    if (run->signature.found && !never_started) {
        /* An engine measures its timeout by the wall clock, so a starved run can hit it without hanging. */
        const bool doubtful =
            verdict.kind == VERDICT_INCONCLUSIVE || (end.starved && verdict.kind != VERDICT_HUNG);
        if (run->signature.kind == KIND_TIMEOUT && doubtful)
            run->outcome = OUTCOME_INCONCLUSIVE;
    } else if (verdict.kind == VERDICT_CANNOT_RUN) {
        return explain_cannot_run(run, options->command[0], verdict.status, error);
    } else if (verdict.kind == VERDICT_INCONCLUSIVE) {
        run->outcome = OUTCOME_INCONCLUSIVE;
    } else {
        add_ending(&run->report, verdict);
        sign(run, options);
    }
    return 0;
}

/* fuzz-exec itself puts fuzz-trace next to the target, and sets its variables. */
static void make_command(const Options *options, const Invocation *invocation, Strv *argv, Strv *env) {
    const Strv *variables = invocation->env ?: &(Strv){ 0 };

    strv_add_array(env, (const char *const *) environ);
    env_set(env, VERDICT_FD_VARIABLE, "3");
    if (verdict_is_fuzz_exec(options->command[0])) {
        strv_add(argv, options->command[0]);
        STRV_FOREACH (assignment, variables)
            strv_addf(argv, "--env=%s", assignment);
    } else {
        env_merge(env, variables);
        sanitizers_halt_replay(env);
        strv_take(argv, process_sibling("fuzz-trace"));
        strv_add_all(argv, "replay", "--", options->command[0]);
    }
    strv_add_array(argv, options->command + 1);
    STRV_FOREACH (input, invocation->inputs)
        strv_addf(argv, "%s%s", input[0] == '-' ? "./" : "", input);
}

static int start(const Options *options, const Invocation *invocation, int signals, Execution *execution,
                 Error *error) {
    CLEANUP(strv_done) Strv argv = { 0 }, env = { 0 };
    AUTO_CLOSE int verdict = process_output_pipe(&execution->verdict);
    if (verdict < 0)
        return error_set(error, verdict, "cannot make a pipe: %m");

    make_command(options, invocation, &argv, &env);
    execution->oom_kills_before = cgroup_oom_kills();
    const ChildOptions child_options = {
        .spawn = { .argv = &argv,
                   .env = &env,
                   .fds = { SPAWN_NULL, SPAWN_NULL, SPAWN_NULL, verdict },
                   .orphan_signal = SIGTERM,
                   .expendable = true },
        .out = { .receive = take_output, .context = execution },
        .merges_err = true,
        .signals = signals,
        .leaves_none = true,
    };
    const int r = child_start(&execution->child, &child_options);
    return r < 0 ? error_set(error, r, "cannot run %s: %m", argv.items[0]) : 0;
}

/* Whether libFuzzer was still starting up when its budget ran out. It has printed nothing by then, so only
 * the stack shows that the command is libFuzzer. */
static bool hangs_in_start_up(const Execution *execution, RunEnd end) {
    const char *stack = strstr(buffer_text(execution->report), SIGNATURE_HUNG_IN);
    return end.verdict.kind == VERDICT_HUNG && !execution->at_input && stack &&
           strstr(stack, " in fuzzer::FuzzerDriver");
}

int run_invoke(const Options *options, int signals, const Invocation *invocation, RunLimits limits,
               InputRun *ret_run, Error *error) {
    const int64_t start_up_limit = verdict_start_up_limit(limits.budget);

    for (int64_t start_up = limits.budget;; start_up = start_up_limit) {
        CLEANUP(input_run_done) InputRun run = { 0 };
        CLEANUP(execution_done) Execution execution = { .verdict = -1,
                                                        .lines.limit = 64 * KIB,
                                                        .report = &run.report,
                                                        .transcript = invocation->transcript };
        const int64_t began = time_monotonic();
        RunEnd end = { 0 };

        int r = start(options, invocation, signals, &execution, error);
        if (r < 0)
            return r;
        r = supervise(&execution, limits, start_up, &end);
        run.duration = time_monotonic() - began;
        if (finish(&execution).cause == CHILD_STOPPED)
            return error_set(error, -ECANCELED, "stopped by a signal");
        if (r < 0)
            return error_set(error, r, "cannot watch %s: %m", options->command[0]);
        if (start_up < start_up_limit && hangs_in_start_up(&execution, end))
            continue;

        r = judge(&run, options, end, error);
        if (r < 0)
            return r;
        *ret_run = run;
        run = (InputRun){ 0 };
        return 0;
    }
}

int run_once(const Options *options, int signals, const char *input, RunLimits limits, InputRun *ret_run,
             Error *error) {
    CLEANUP(strv_done) Strv inputs = { 0 };
    strv_add(&inputs, input);
    return run_invoke(options, signals, &(Invocation){ .inputs = &inputs }, limits, ret_run, error);
}
