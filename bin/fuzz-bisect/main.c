/* fuzz-bisect(1): the commit that brought a bug, or that fixed it. */
#include <inttypes.h>

#include "bisect.h"
#include "cli/output.h"
#include "control/daemon-cli.h"
#include "due.h"
#include "state/layout.h"
#include "writeup/writeup.h"

typedef struct Options {
    Task task;
    bool due;
    bool follow;
    bool json;
} Options;

static const char help[] =
    "Usage: fuzz-bisect [OPTION]... BUG\n"
    "Find the commit that brought a bug. This is 'fuzzctl bug bisect'.\n"
    "\n"
    "      --fix            find the one that fixed it\n"
    "      --from REVISION  search back from there\n"
    "      --due            in place of BUG: all that wait in sources with 'bisect: true'\n"
    "      --follow         the same, for as long as triage runs\n"
    "      --json           print the bug as an object\n" CLI_CONFIG_HELP CLI_STANDARD_HELP;

static int options_parse(int argc, char **argv, ConfigChoice *choice, Options *options) {
    enum {
        OPTION_FIX = OPTION_FIRST,
        OPTION_FROM,
        OPTION_DUE,
        OPTION_FOLLOW,
        OPTION_JSON,
    };
    static const struct option table[] = {
        { "fix", no_argument, NULL, OPTION_FIX },
        { "from", required_argument, NULL, OPTION_FROM },
        { "due", no_argument, NULL, OPTION_DUE },
        { "follow", no_argument, NULL, OPTION_FOLLOW },
        { "json", no_argument, NULL, OPTION_JSON },
        CLI_CONFIG_OPTIONS,
        CLI_STANDARD_OPTIONS,
    };
    Task *task = &options->task;

    for (int option; (option = cli_next_option(argc, argv, ":h", table)) != -1;) {
        task->is_for_fix |= option == OPTION_FIX;
        options->due |= option == OPTION_DUE || option == OPTION_FOLLOW;
        options->follow |= option == OPTION_FOLLOW;
        options->json |= option == OPTION_JSON;
        if (option == OPTION_FROM)
            task->from = optarg;
        if (option < OPTION_FIRST && !cli_config_option(option, choice))
            return cli_standard_option(option, help);
    }
    if (options->due)
        return optind < argc || task->is_for_fix || task->from ? cli_usage("--due and --follow take no bug")
                                                               : CLI_CONTINUE;
    if (argc - optind != 1 || parse_integer(argv[optind], 0, INT64_MAX, &task->bug_id) < 0)
        return cli_usage("name one bug by its id; 'fuzzctl bugs' lists them");
    return CLI_CONTINUE;
}

static int print_answer(Db *db, const Options *options) {
    static const char *const words[TURN_COUNT] = {
        [TURN_ARRIVAL] = "came with", [TURN_REGRESSION] = "came back with", [TURN_FIX] = "was fixed by"
    };
    CLEANUP(bug_done) Bug bug = { 0 };

    if (bug_get(db, options->task.bug_id, &bug) < 0)
        return cli_fail(EXIT_FAILURE, "%s", db_message(db));
    if (options->json) {
        json_t *object = bug_to_json(&bug);
        json_put_count(object, "builds", options->task.builds);
        output_json(object);
        return EXIT_SUCCESS;
    }

    const Turn turn = options->task.is_for_fix ? TURN_FIX : bug_last_arrival(&bug);
    const Bisection answer = bisection_of(&bug, turn);
    AUTO_FREE char *range = writeup_range(answer), *subject = NULL,
                   *submodule = writeup_submodule(answer, &subject);
    output_line("Bug %" PRId64 " %s %s%s%s", bug.id, words[turn], range, answer.is_exact ? " " : "",
                answer.is_exact ? answer.subject : "");
    if (submodule)
        output_line("  within it: %s%s%s", submodule, subject ? " " : "", subject ?: "");
    if (answer.note)
        output_line("  That is not exact: %s", answer.note);
    return EXIT_SUCCESS;
}

static int run(Daemon *daemon, Options *options) {
    Error error;

    int status = cli_config_load(&daemon->choice, &daemon->config);
    if (status != EXIT_SUCCESS || (options->due && !config_bisects(&daemon->config)))
        return status;
    const int opened = daemon_open(daemon, DB_WRITE, options->follow ? BISECT_BELL : NULL, &error);
    if (opened < 0)
        return options->due && opened == -ENOENT ? EXIT_SUCCESS : cli_fail(EXIT_FAILURE, "%s", error.message);
    if (options->due)
        return due_run(daemon, options->follow);

    const int r = bisect(daemon, &options->task, &error);
    if (r == -ECANCELED)
        return cli_fail(EXIT_AGAIN, "stopped; run it again to go on from here");
    if (r < 0)
        return cli_fail(r == -EINVAL || r == -EPERM ? EXIT_CONFIG : EXIT_FAILURE, "%s", error.message);
    return print_answer(daemon->db, options);
}

int main(int argc, char **argv) {
    CLEANUP(daemon_done) Daemon daemon = DAEMON_INIT;
    Options options = { 0 };
    const int status = options_parse(argc, argv, &daemon.choice, &options);
    return cli_exit(status == CLI_CONTINUE ? run(&daemon, &options) : status);
}
