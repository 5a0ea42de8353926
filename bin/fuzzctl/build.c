/* What start does about targets that are not built. */
#include <signal.h>

#include "base/text.h"
#include "cli/output.h"
#include "process/child.h"
#include "verbs.h"

static Strv update_argv(const Call *call, const char *mode) {
    Strv argv = call_sibling(call, "fuzz-update");

    strv_add_all(&argv, mode, call->all ? "--all" : "--");
    strv_extend(&argv, &call->arguments);
    return argv;
}

static void find_unbuilt(const Call *call, Strv *names) {
    CLEANUP(strv_done) Strv argv = update_argv(call, "--unbuilt");
    CLEANUP(buffer_done) Buffer lines = { 0 };

    if (child_capture(&argv, 10 * MINUTE, &lines, NULL) != 0)
        return;
    for (char *rest = lines.data, *line; (line = strsep(&rest, "\n")) && line[0] != '\0';)
        strv_add(names, line);
}

static bool user_agrees(const char *names) {
    AUTO_FREE char *printable = text_printable(names);
    char answer[64];

    (void) fprintf(stderr, "Not built: %s. Build now? [Y/n] ", printable);
    return fgets(answer, sizeof answer, stdin) && strchr("\nyY", answer[0]);
}

/* Standard output stays that of start. */
static int build_missing(const Call *call) {
    CLEANUP(strv_done) Strv argv = update_argv(call, "--missing");
    const pid_t pid = process_spawn(
        &(Spawn){ .argv = &argv, .fds = { SPAWN_NULL, STDERR_FILENO }, .orphan_signal = SIGTERM });

    return pid < 0 ? cli_fail(EXIT_FAILURE, "cannot run %s: %s", argv.items[0], strerror(-pid))
                   : process_wait(pid);
}

int offer_build(const Call *call, Strv *unbuilt) {
    const bool can_ask = isatty(STDIN_FILENO) && isatty(STDERR_FILENO);
    CLEANUP(strv_done) Strv missing = { 0 };

    /* Each target that was named gives its own error. */
    if (call->build || can_ask || call->all)
        find_unbuilt(call, &missing);
    if (missing.count == 0)
        return EXIT_SUCCESS;

    AUTO_FREE char *names = strv_join(&missing, ", ");
    const bool builds = call->build || (can_ask && user_agrees(names));
    const int status = builds ? build_missing(call) : EXIT_SUCCESS;
    if (call->all && status != EXIT_SUCCESS)
        find_unbuilt(call, unbuilt);
    if (builds || !call->all)
        return status;
    strv_extend(unbuilt, &missing);
    return cli_fail(EXIT_CONFIG, "not built: %s; add --build", names);
}
