/* crashwatch: crash directories to one event for each finished artifact. */
#include "base/quantity.h"
#include "cli/cli.h"
#include "run.h"

static const char help[] =
    "Usage: crashwatch [OPTION]... DIR...\n"
    "Print one JSON event for each finished artifact in the directories.\n"
    "\n"
    "      --once           report what is there, and exit\n"
    "      --new-only       pass over what is there at the start\n"
    "      --rescan DURATION\n"
    "                       look this often for what inotify misses (30s)\n" CLI_STANDARD_HELP;

static int options_parse(int argc, char **argv, Options *options) {
    enum {
        OPTION_ONCE = OPTION_FIRST,
        OPTION_NEW_ONLY,
        OPTION_RESCAN,
    };
    static const struct option table[] = {
        { "once", no_argument, NULL, OPTION_ONCE },
        { "new-only", no_argument, NULL, OPTION_NEW_ONLY },
        { "rescan", required_argument, NULL, OPTION_RESCAN },
        CLI_STANDARD_OPTIONS,
    };

    for (int option; (option = cli_next_option(argc, argv, ":h", table)) != -1;)
        switch (option) {
        case OPTION_ONCE:
            options->once = true;
            break;
        case OPTION_NEW_ONLY:
            options->new_only = true;
            break;
        case OPTION_RESCAN:
            if (parse_duration(optarg, &options->rescan) < 0 || options->rescan < 10 * MSEC ||
                options->rescan > DAY)
                return cli_usage("--rescan takes a duration from 10ms to 1d, not '%s'", optarg);
            break;
        default:
            return cli_standard_option(option, help);
        }

    strv_add_array(&options->directories, (const char *const *) argv + optind);
    if (options->directories.count == 0)
        return cli_usage("name a directory to watch");
    if (strv_contains(&options->directories, ""))
        return cli_usage("the name of a directory is empty");
    return CLI_CONTINUE;
}

int main(int argc, char **argv) {
    Options options = { .rescan = 30 * SECOND };
    int status = options_parse(argc, argv, &options);
    if (status == CLI_CONTINUE)
        status = crashwatch_run(&options);
    strv_done(&options.directories);
    return cli_exit(status);
}
