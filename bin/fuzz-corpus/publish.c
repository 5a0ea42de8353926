#include "cli/output.h"
#include "publisher.h"
#include "verbs.h"

static const char help[] = "Usage: fuzz-corpus publish --root STATE --target T [OPTION]... CANDIDATE\n"
                           "Check a flat directory of inputs, and make a copy of it STATE/corpus/T/current.\n"
                           "\n" PUBLISHER_HELP CLI_STANDARD_HELP;

static int options_parse(int argc, char **argv, Publisher *publisher) {
    static const struct option table[] = { PUBLISHER_OPTIONS, CLI_STANDARD_OPTIONS };

    for (int option; (option = cli_next_option(argc, argv, ":h", table)) != -1;) {
        const int status = publisher_take_option(publisher, option, help);
        if (status != CLI_CONTINUE)
            return status;
    }
    return argc - optind == 1 ? publisher_check_options(publisher) : cli_usage("publish takes one directory");
}

int verb_publish(int argc, char **argv) {
    CLEANUP(publisher_done) Publisher publisher = PUBLISHER_INIT;
    Error error;

    const int status = options_parse(argc, argv, &publisher);
    if (status != CLI_CONTINUE)
        return status;
    const int r = publisher_open(&publisher, &error) ?: publisher_publish(&publisher, argv[optind], &error);
    if (r < 0)
        return publisher_fail(&publisher, r, &error);

    AUTO_FREE char *text = publisher_describe(&publisher);
    if (publisher.json)
        output_json(publisher_to_json(&publisher));
    else
        output_line("%s", text);
    return EXIT_SUCCESS;
}
