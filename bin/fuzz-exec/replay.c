#include "replay.h"

#include <stdio.h>

#include "base/text.h"
#include "cli/cli.h"
#include "copies.h"
#include "signature/signature.h"

enum {
    /* The run on the empty input may take so many times the budget. */
    START_UP_BUDGETS = 4
};

static WatchResult run_empty_input(const Run *run, int64_t budget, int signals) {
    CLEANUP(run_done) Run empty = { .output = -1 };
    Error error;

    if (copies_make_empty_run(run, &empty, &error) < 0 ||
        runner_of(run->target)->check(&empty, false, &error) < 0)
        return (
            WatchResult){ .verdict = { VERDICT_CANNOT_RUN, cli_fail(EXIT_CANNOT_RUN, "%s", error.message) } };
    return watch_run(&empty, (WatchOptions){ budget * START_UP_BUDGETS, signals, .silent = true });
}

static WatchResult recheck_hang(Run *run, WatchOptions watching, WatchResult hung) {
    const WatchResult empty = run_empty_input(run, watching.budget, watching.signals);
    const int64_t start_up = empty.scheduled * (int64_t) run->inputs.count;

    if (empty.verdict.kind == VERDICT_INCONCLUSIVE) {
        log_info("inconclusive: the start-up of %s could not be timed", run->target_name);
        return empty;
    }
    /* One that hangs on any input is a hang all the same. */
    if (empty.verdict.kind == VERDICT_HUNG || start_up <= watching.budget / 2)
        return hung;
    (void) printf(SIGNATURE_RESTART ", with %s more for the start-up\n", format_duration(start_up).text);
    (void) fflush(stdout);
    watching.budget += start_up;
    return watch_run(run, watching);
}

/* A shell gives these statuses for a program that it cannot start, but so may the program itself. */
static WatchResult recheck_start(const Run *run, WatchOptions watching, WatchResult failed) {
    const WatchResult empty = run_empty_input(run, watching.budget, watching.signals);

    if (empty.verdict.kind == VERDICT_INCONCLUSIVE)
        failed.verdict.kind = VERDICT_INCONCLUSIVE;
    else if (empty.verdict.status == failed.verdict.status)
        failed.verdict.kind = VERDICT_CANNOT_RUN;
    return failed;
}

/* The target seems to have been killed, but may exit with that status by itself. Triage would then retry it
 * for ever, so the same status twice counts as a failure. */
static WatchResult recheck_kill(Run *run, WatchOptions watching, WatchResult killed) {
    (void) puts(SIGNATURE_RESTART ", to see whether it ends so by itself");
    (void) fflush(stdout);
    WatchResult again = watch_run(run, watching);

    if (again.killed_with == killed.killed_with)
        again.verdict = (RunVerdict){ VERDICT_FAILED, again.killed_with };
    return again;
}

/* The sandbox that was taken on trust may be what has failed. Runs again if a probe chooses another. */
static WatchResult recheck_sandbox(Run *run, WatchOptions watching, WatchResult failed) {
    AUTO_FREE char *trusted = strv_join(&run->wrapper, " ");
    Error error;

    run->unprobed = false;
    if (runner_of(run->target)->check(run, false, &error) < 0)
        return (
            WatchResult){ .verdict = { VERDICT_CANNOT_RUN, cli_fail(EXIT_CANNOT_RUN, "%s", error.message) } };
    AUTO_FREE char *probed = strv_join(&run->wrapper, " ");
    if (streq(probed, trusted))
        return failed;

    (void) puts(SIGNATURE_RESTART ", with the confinement that this host allows");
    (void) fflush(stdout);
    STRV_FOREACH (warning, &run->warnings)
        log_warning("%s", warning);
    return watch_run(run, watching);
}

WatchResult replay_run(Run *run, int64_t budget, int signals) {
    const WatchOptions watching = { budget, signals, .silent = false };
    WatchResult watched = watch_run(run, watching);

    if (run->unprobed && watched.verdict.kind == VERDICT_CANNOT_RUN)
        watched = recheck_sandbox(run, watching, watched);

    const RunVerdict verdict = watched.verdict;
    if (run->purpose == PURPOSE_REPLAY && watched.killed_with != 0 && verdict_inherited_fd() >= 0)
        return recheck_kill(run, watching, watched);
    if (run->purpose != PURPOSE_REPLAY || run->engine->tells_start)
        return watched;
    if (verdict.kind == VERDICT_HUNG && !watched.called_hung)
        return recheck_hang(run, watching, watched);
    if (verdict.kind == VERDICT_FAILED &&
        (verdict.status == EXIT_NOT_EXECUTABLE || verdict.status == EXIT_NOT_FOUND))
        return recheck_start(run, watching, watched);
    return watched;
}
