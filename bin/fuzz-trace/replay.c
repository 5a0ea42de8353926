/* fuzz-trace replay: one run of the command, and the stack that it did not print. */
#include "base/clock.h"
#include "base/text.h"
#include "child.h"
#include "cli/cli.h"
#include "crash.h"
#include "hang.h"
#include "verbs.h"

/* The command gets a terminal only so that its output is line-buffered. It must not take that as a reason to
 * colour its report. */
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

/* Returns the exit status. */
static int watch(Child *child, const FirstRun *first) {
    CLEANUP(buffer_done) Buffer block = { 0 };

    while (!child->ended && !child->called_hung && child->write_error == 0)
        child_wait_for_end(child, -1);
    if (!child->ended && child->called_hung)
        hang_describe(child, &block);

    const bool ended = child->ended;
    const int status = ended ? child->status : EXIT_HUNG;
    if (!ended)
        child_ask_to_end(child);
    child_finish(child);
    if (ended)
        crash_describe(child, first, &block);
    if (block.size > 0)
        child_print(child, block.data);
    return status;
}

int verb_replay(char **argv) {
    const FirstRun first = { .argv = argv,
                             .input_offset = lseek(STDIN_FILENO, 0, SEEK_CUR),
                             .started = time_monotonic() };
    CLEANUP(child_done) Child child;
    Error error;

    if (child_prepare(&child, &error) < 0)
        return cli_fail(EXIT_CANNOT_RUN, "%s", error.message);
    turn_colour_off();
    const pid_t pid = child_fork(&child);
    if (pid < 0)
        return cli_fail(EXIT_CANNOT_RUN, "cannot start a process: %m");
    if (pid == 0) {
        (void) dup2(child.slave, STDOUT_FILENO);
        (void) dup2(child.slave, STDERR_FILENO);
        _exit(child_execute(argv));
    }

    const int status = watch(&child, &first);
    if (child.write_error < 0)
        return cli_fail(EXIT_CANNOT_RUN, "cannot write the output: %s", strerror(-child.write_error));
    return status;
}
