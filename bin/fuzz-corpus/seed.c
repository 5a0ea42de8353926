#include "cli/cli.h"
#include "corpus/corpus.h"
#include "corpus/inputs.h"
#include "verbs.h"

static const char help[] =
    "Usage: fuzz-corpus seed [--except DIR] CORPUS SEEDS...\n"
    "Copy files, directories and archives into CORPUS, each input named by its SHA-1.\n"
    "\n"
    "      --except DIR     leave out the inputs whose name is in DIR\n" CLI_STANDARD_HELP;

static int seed(const char *path, const char *except, char *const *seeds, Error *error) {
    Corpus corpus;
    int r = corpus_open(path, except, &corpus, error);
    if (r < 0)
        return r;
    InputReader reader = { .limits = INPUT_LIMITS, .take = corpus_take, .context = &corpus };
    for (; *seeds && r >= 0; seeds++)
        r = inputs_read(&reader, *seeds, error);
    corpus_close(&corpus);
    return r;
}

int verb_seed(int argc, char **argv) {
    enum {
        OPTION_EXCEPT = OPTION_FIRST
    };
    static const struct option table[] = {
        { "except", required_argument, NULL, OPTION_EXCEPT },
        CLI_STANDARD_OPTIONS,
    };

    const char *except = NULL;
    for (int option; (option = cli_next_option(argc, argv, ":h", table)) != -1;) {
        if (option != OPTION_EXCEPT)
            return cli_standard_option(option, help);
        if (except)
            return cli_usage("--except can be given only once");
        except = optarg;
    }
    if (argc - optind < 2 || argv[optind][0] == '\0')
        return cli_usage("seed needs a corpus, and then the seeds");

    Error error;
    if (seed(argv[optind], except, argv + optind + 1, &error) < 0)
        return cli_fail(EXIT_FAILURE, "%s", error.message);
    return EXIT_SUCCESS;
}
