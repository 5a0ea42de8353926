/* fuzz-corpus: looks after a corpus. This file only finds the verb. */
#include "base/buffer.h"
#include "base/text.h"
#include "cli/cli.h"
#include "verbs.h"

typedef struct Verb {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *arguments;
    const char *summary;
} Verb;

static const Verb verbs[] = {
    { "seed", verb_seed, "[--except DIR] CORPUS SEEDS...",
      "copy files, directories and archives into a corpus" },
    { "publish", verb_publish, "--root STATE --target T [OPTION]... CANDIDATE",
      "check a directory of inputs, and make it the current version" },
    { "minimise", verb_minimise, "--root STATE --target T --with COMMAND [OPTION]... QUEUE...",
      "publish what is worth keeping of the queues, the seeds and that version" },
};

static int answer_option(int option) {
    CLEANUP(buffer_done) Buffer help = { 0 };
    buffer_puts(&help, "Usage: fuzz-corpus VERB [ARGUMENT]...\nLook after a fuzzer's corpus.\n\n");
    for (size_t i = 0; i < ARRAY_SIZE(verbs); i++)
        buffer_printf(&help, "  %s %s\n%23s%s\n", verbs[i].name, verbs[i].arguments, "", verbs[i].summary);
    buffer_puts(&help, "\n" CLI_STANDARD_HELP);
    return cli_standard_option(option, help.data);
}

static int dispatch(int argc, char **argv) {
    static const struct option table[] = { CLI_STANDARD_OPTIONS };
    const int option = cli_next_option(argc, argv, "+:h", table);
    if (option != -1)
        return answer_option(option);
    if (optind >= argc)
        return cli_usage("name a verb");

    const int first = optind;
    optind = 0; /* makes getopt start afresh for the verb */
    for (size_t i = 0; i < ARRAY_SIZE(verbs); i++)
        if (streq(verbs[i].name, argv[first]))
            return verbs[i].run(argc - first, argv + first);
    return cli_usage("unknown verb '%s'", argv[first]);
}

int main(int argc, char **argv) {
    return cli_exit(dispatch(argc, argv));
}
