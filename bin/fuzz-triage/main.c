/* fuzz-triage: names the bug in a report, and confirms and shrinks the input that shows it. */
#include "cli/cli.h"
#include "verbs.h"

int main(int argc, char **argv) {
    static int (*const verbs[])(const Options *) = {
        [VERB_SIGNATURE] = verb_signature,
        [VERB_REPLAY] = verb_replay,
        [VERB_MINIMISE] = verb_minimise,
        [VERB_MODULES] = verb_modules,
    };
    CLEANUP(options_done) Options options = { 0 };
    const int status = options_parse(argc, argv, &options);
    return cli_exit(status == CLI_CONTINUE ? verbs[options.verb](&options) : status);
}
