#include "subcommand.h"

#include <signal.h>

#include "base/quantity.h"
#include "base/signals.h"
#include "process/child.h"

#define OUTPUT_MAX ((size_t) (64 * MIB))

/* fuzzctl has a campaign to stop, and its last findings to record. */
#define GRACE (10 * MINUTE)

int round_signals(void) {
    static int signals = -1;
    if (signals < 0)
        signals = signals_open(true);
    return signals;
}

static ChildEnd run(const Subcommand *subcommand) {
    /* Some callers go on after a failure, so remember a stop: nothing may start after it. */
    static bool stopped;

    stopped |= signals_take_stop(round_signals());
    if (stopped)
        return (ChildEnd){ .cause = CHILD_STOPPED };
    const ChildEnd end = child_run(&(ChildOptions){
        .spawn = { .argv = subcommand->argv, .fds = { SPAWN_NULL, STDERR_FILENO }, .orphan_signal = SIGTERM },
        .input = subcommand->in,
        .out = { .buffer = subcommand->out, .limit = OUTPUT_MAX },
        .err = { .buffer = subcommand->err, .limit = OUTPUT_MAX },
        .grace = GRACE,
        .signals = round_signals(),
    });
    stopped = end.cause == CHILD_STOPPED;
    return end;
}

static int check(const Subcommand *subcommand, ChildEnd end, Error *error) {
    AUTO_FREE char *words = strv_join(subcommand->argv, " "), *name = xasprintf("'%s'", words);
    return child_check(end, name, error);
}

int subcommand_run(const Subcommand *subcommand, Error *error) {
    const ChildEnd end = run(subcommand);
    return child_status(end) >= 0 ? end.status : check(subcommand, end, error);
}

int subcommand_require(const Subcommand *subcommand, Error *error) {
    return check(subcommand, run(subcommand), error);
}
