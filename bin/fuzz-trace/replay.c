/* fuzz-trace replay: one run of the command, and the stack that it did not print. */
#include "base/clock.h"
#include "base/text.h"
#include "cli/cli.h"
#include "crash.h"
#include "hang.h"
#include "traced.h"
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
static int watch(TracedCommand *command, const FirstRun *first) {
    CLEANUP(buffer_done) Buffer block = { 0 };

    while (!command->ended && !command->declared_hung && command->write_error == 0)
        traced_wait_for_end(command, -1);
    if (!command->ended && command->declared_hung)
        hang_describe(command, &block);

    const bool ended = command->ended;
    const int status = ended ? command->status : EXIT_HUNG;
    if (!ended)
        traced_ask_to_end(command);
    traced_finish(command);
    if (ended)
        crash_describe(command, first, &block);
    if (block.size > 0)
        traced_print(command, block.data);
    return status;
}

int verb_replay(char **argv) {
    const FirstRun first = { .argv = argv,
                             .input_offset = lseek(STDIN_FILENO, 0, SEEK_CUR),
                             .started = time_monotonic() };
    CLEANUP(traced_done) TracedCommand command;
    Error error;

    if (traced_prepare(&command, &error) < 0)
        return cli_fail(EXIT_CANNOT_RUN, "%s", error.message);
    turn_colour_off();
    const pid_t pid = traced_fork(&command);
    if (pid < 0)
        return cli_fail(EXIT_CANNOT_RUN, "cannot start a process: %m");
    if (pid == 0) {
        (void) dup2(command.slave, STDOUT_FILENO);
        (void) dup2(command.slave, STDERR_FILENO);
        _exit(traced_execute(argv));
    }

    const int status = watch(&command, &first);
    if (command.write_error < 0)
        return cli_fail(EXIT_CANNOT_RUN, "cannot write the output: %s", strerror(-command.write_error));
    return status;
}
