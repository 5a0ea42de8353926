/* fuzz-limit(8): the one step that runs as root. It reads no configuration and no database: an
 * unprivileged command does that, and we take three checked numbers from it. */
#include <signal.h>

#include "base/text.h"
#include "cli/cli.h"
#include "manager/manager.h"
#include "process/child.h"
#include "process/status.h"

static const char help[] = "Usage: fuzz-limit [--user] UNIT COMMAND...\n"
                           "Limit a fuzz@ unit to the millicores, bytes and tasks that COMMAND prints.\n"
                           "\n"
                           "      --user           UNIT is one of your own systemd's\n" CLI_STANDARD_HELP;

/* No output means no limits. */
static int limits_parse(char *text, Limits *ret_limits) {
    int64_t *const fields[] = { &ret_limits->millicores, &ret_limits->memory, &ret_limits->tasks };

    *ret_limits = (Limits){ ABSENT, ABSENT, ABSENT };
    if (!text)
        return 0;
    for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
        if (!text || parse_integer(strsep(&text, " \n"), 1, INT64_MAX / 1000, fields[i]) < 0)
            return -EINVAL;
    return text && text[0] != '\0' ? -EINVAL : 0;
}

static int run(Scope scope, const char *unit, char **command) {
    CLEANUP(strv_done) Strv argv = { 0 };
    CLEANUP(buffer_done) Buffer printed = { 0 };
    AUTO_MANAGER Manager *manager = NULL;
    Limits limits;
    Error error;

    strv_add_array(&argv, (const char *const *) command);
    const int status = child_capture(&argv, MINUTE, &printed, NULL);
    if (status < 0)
        return cli_fail(EXIT_FAILURE, "cannot run %s: %s", command[0], strerror(-status));
    if (status == EXIT_SIGNAL + SIGKILL || status == EXIT_SIGNAL + SIGTERM)
        return cli_fail(EXIT_AGAIN, "%s was killed by signal %d", command[0], status - EXIT_SIGNAL);
    if (status > 0)
        return cli_fail(EXIT_FAILURE, "%s has failed with status %d", command[0], status);
    if (limits_parse(printed.data, &limits) < 0)
        return cli_fail(EXIT_FAILURE, "%s printed something other than three numbers above zero", command[0]);
    if (manager_open(scope, &manager, &error) < 0 || manager_set_limits(manager, unit, &limits, &error) < 0)
        return cli_fail(EXIT_FAILURE, "%s", error.message);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    static const struct option table[] = {
        { "user", no_argument, NULL, OPTION_USER },
        CLI_STANDARD_OPTIONS,
    };
    Scope scope = SCOPE_SYSTEM;

    for (int option; (option = cli_next_option(argc, argv, "+:h", table)) != -1;)
        if (option == OPTION_USER)
            scope = SCOPE_USER;
        else
            return cli_exit(cli_standard_option(option, help));

    if (argc - optind < 2)
        return cli_usage("name a unit and a command");
    if (!(startswith(argv[optind], "fuzz@") && endswith(argv[optind], ".service")) &&
        !streq(argv[optind], "fuzzhelpers.slice"))
        return cli_usage("'%s' is neither fuzz@NAME.service nor fuzzhelpers.slice", argv[optind]);
    return run(scope, argv[optind], argv + optind + 1);
}
