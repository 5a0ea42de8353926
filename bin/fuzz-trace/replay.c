/* fuzz-trace replay: one run of the command, and the stack that it did not print. */
#include "base/text.h"
#include "child.h"
#include "cli/cli.h"
#include "verbs.h"

/* The terminal is there for its buffering. A program that sees one must not colour its report. */
static void turn_colour_off(void) {
    static const char *const variables[] = { "ASAN_OPTIONS", "HWASAN_OPTIONS", "LSAN_OPTIONS",
                                             "MSAN_OPTIONS", "TSAN_OPTIONS",   "UBSAN_OPTIONS" };
    (void) setenv("TERM", "dumb", true);
    (void) setenv("NO_COLOR", "1", true);
    for (size_t i = 0; i < ARRAY_SIZE(variables); i++) {
        const char *given = getenv(variables[i]);
        AUTO_FREE char *options = given ? xasprintf("color=never:%s", given) : xstrdup("color=never");
        (void) setenv(variables[i], options, true);
    }
}

static void wait_for_end_or_hang(Child *child) {
    pid_t tid;
    int status;
    while (!child->ended && !child->called_hung && child->write_error == 0) {
        child_wait(child, -1);
        while (child_next_change(child, &tid, &status))
            continue;
    }
}

int verb_replay(char **argv) {
    CLEANUP(child_done) Child child;
    Error error;

    if (child_prepare(&child, &error) < 0)
        return cli_fail(EXIT_OUR_FAILURE, "%s", error.message);
    turn_colour_off();
    const pid_t pid = child_fork(&child);
    if (pid < 0)
        return cli_fail(EXIT_OUR_FAILURE, "cannot start a process: %m");
    if (pid == 0) {
        (void) dup2(child.slave, STDOUT_FILENO);
        (void) dup2(child.slave, STDERR_FILENO);
        _exit(child_execute(argv));
    }

    wait_for_end_or_hang(&child);
    const int status = child.ended ? child.status : EXIT_HUNG;
    child_finish(&child);
    if (child.write_error < 0)
        return cli_fail(EXIT_OUR_FAILURE, "cannot write the output: %s", strerror(-child.write_error));
    return status;
}
