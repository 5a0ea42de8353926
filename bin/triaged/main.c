/* triaged(8): from recorded artifacts to bugs. */
#include <inttypes.h>

#include "budget/budget.h"
#include "manager/service.h"
#include "schedule.h"
#include "state/layout.h"

enum {
    HELPER_TASKS = 4096
};

typedef enum Mode {
    MODE_SERVE,
    MODE_ONCE,
    MODE_LIMITS,
    MODE_JOB,
} Mode;

typedef struct Options {
    Mode mode;
    const char *job;
} Options;

static const char help[] =
    "Usage: triaged [OPTION]...\n"
    "Replay recorded artifacts, group them into bugs, and minimise each.\n"
    "\n"
    "      --once           do all that can be done now, and exit\n"
    "      --job NAME:ID    do one piece of the work, as a worker of another triaged\n"
    "      --limits         only print the millicores, bytes and tasks of the helpers\n" CLI_CONFIG_HELP
        CLI_STANDARD_HELP;

static void triage_done(Triage *triage) {
    builds_done(triage);
    daemon_done(&triage->daemon);
}

static int options_parse(int argc, char **argv, Triage *triage, Options *options) {
    static const struct option table[] = {
        { "once", no_argument, NULL, OPTION_FIRST + MODE_ONCE },
        { "limits", no_argument, NULL, OPTION_FIRST + MODE_LIMITS },
        { "job", required_argument, NULL, OPTION_FIRST + MODE_JOB },
        CLI_CONFIG_OPTIONS,
        CLI_STANDARD_OPTIONS,
    };

    for (int option; (option = cli_next_option(argc, argv, ":h", table)) != -1;)
        if (option >= OPTION_FIRST)
            *options = (Options){ (Mode) (option - OPTION_FIRST), optarg };
        else if (!cli_config_option(option, &triage->daemon.choice))
            return cli_standard_option(option, help);
    return optind < argc ? cli_usage("unexpected argument '%s'", argv[optind]) : CLI_CONTINUE;
}

static int print_limits(Daemon *daemon) {
    const int status = cli_config_load(&daemon->choice, &daemon->config);
    if (status == EXIT_SUCCESS && budget_helpers(&daemon->config) > 0)
        (void) printf("%" PRId64 " %" PRId64 " %d\n", budget_helpers(&daemon->config),
                      budget_of(&daemon->config).memory, HELPER_TASKS);
    return status;
}

static int run(Triage *triage, Options options) {
    Daemon *daemon = &triage->daemon;

    if (options.mode == MODE_LIMITS)
        return print_limits(daemon);
    if (options.mode == MODE_JOB)
        return job_run(triage, options.job);
    const int status = cli_daemon_open(daemon, DB_WRITE, TRIAGE_BELL);
    if (status != EXIT_FAILURE && status != EXIT_CONFIG)
        service_report_alive();
    return status == CLI_CONTINUE ? scheduler_run(triage, options.mode == MODE_ONCE) : status;
}

int main(int argc, char **argv) {
    CLEANUP(triage_done) Triage triage = { .daemon = DAEMON_INIT };
    Options options = { MODE_SERVE, NULL };
    const int status = options_parse(argc, argv, &triage, &options);
    return cli_exit(status == CLI_CONTINUE ? run(&triage, options) : status);
}
