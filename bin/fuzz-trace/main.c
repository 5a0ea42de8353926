/* fuzz-trace(1): runs a target, and collects the stacks and reports that would otherwise be lost. */
#include "base/text.h"
#include "cli/cli.h"
#include "verbs.h"

static const char help[] =
    "Usage: fuzz-trace replay -- COMMAND...\n"
    "       fuzz-trace workers DIRECTORY -- COMMAND...\n"
    "Run a fuzz target, and keep what it would not report by itself.\n"
    "\n"
    "  replay               copy all its output, and add the stack of a crash that printed none;\n"
    "                       on SIGWINCH, say where it hangs, kill it and exit 124\n"
    "  workers              keep the reports of libFuzzer's fork mode in DIRECTORY\n"
    "\n" CLI_STANDARD_HELP;

int main(int argc, char **argv) {
    static const struct option table[] = { CLI_STANDARD_OPTIONS };

    const int option = cli_next_option(argc, argv, "+:h", table);
    if (option != -1)
        return cli_exit(cli_standard_option(option, help));
    if (optind == argc)
        return cli_usage("name a verb: replay or workers");

    const char *verb = argv[optind++];
    const bool workers = streq(verb, "workers");
    if (!workers && !streq(verb, "replay"))
        return cli_usage("unknown verb '%s'", verb);
    const char *directory = workers && optind < argc ? argv[optind++] : NULL;
    if (argc - optind < 2 || !streq(argv[optind], "--"))
        return cli_usage("%s takes %s-- and a command", verb, workers ? "a directory, " : "");

    char **command = argv + optind + 1;
    return workers ? verb_workers(directory, command) : verb_replay(command);
}
