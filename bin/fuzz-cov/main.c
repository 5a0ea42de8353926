/* fuzz-cov(1): a fuzzer binary and a corpus to sancov tables and source coverage. */
#include "base/text.h"
#include "cli/cli.h"
#include "fuzzwatch/fuzzwatch.h"
#include "options.h"

enum {
    JOBS_MAX = 256
};

static const char help[] =
    "Usage: fuzz-cov -o DIR [OPTION]... [--] BINARY [-FLAG=VALUE]... CORPUS...\n"
    "       fuzz-cov -o DIR [OPTION]... [--] BINARY [ARGUMENT... @@] CORPUS...\n"
    "       fuzz-cov [OPTION]... QUERY\n"
    "       fuzz-cov --try-host\n"
    "Measure what a corpus covers in a libFuzzer or AFL++ binary, and map that to source.\n"
    "\n"
    "  -o, --output DIR     keep the tables here, and add to those of the same build\n"
    "      --lcov FILE      also write a tracefile for genhtml\n"
    "      --corpus DIR     measure this too, where the fuzzer's command is not yours to change\n"
    "      --totals-only    write no table for each input\n"
    "      --isolate        give each input a process of its own\n"
    "      --max-len BYTES  run only the start of a longer input, as afl-fuzz -G does\n"
    "      --shared         let every user change and remove the results\n"
    "  -j, --jobs N         run N processes (default: one for each core allowed)\n"
    "      --budget DURATION\n"
    "                       call an input hung after so much scheduled time (default: 10s)\n"
    "      --symboliser PROGRAM\n"
    "                       use this llvm-symbolizer\n"
    "      --limit N        list so many blockers or unreached functions (default: 20; 0 for all)\n"
    "      --source-dir DIR for a report, also look for the source here\n"
    "      --try-host       only try whether a process can be measured here\n"
    "      --json           print one object a line\n" CLI_STANDARD_HELP "\n"
    "Queries:\n"
    "  modules DIR          edges reached in each module\n"
    "  files DIR            edges, lines and functions reached in each source file\n"
    "  functions DIR        edges reached in each function\n"
    "  unreached DIR        the largest functions never reached\n"
    "  blockers DIR         the branches that inputs reach and never get past\n"
    "  inputs DIR FILE:LINE the inputs that reach a line\n"
    "  diff OLD NEW         the functions and lines gained and lost\n"
    "  lcov DIR             the tracefile\n"
    "  report DIR OUT       all of that and the source, as files in the directory OUT\n";

/* getopt would read libFuzzer's -only_ascii=1 as our -o, and -jobs=2 as our -j. */
static bool is_fuzzer_flag(const char *word) {
    const size_t size = word[0] == '-' ? strspn(word + 1, "abcdefghijklmnopqrstuvwxyz_0123456789") : 0;
    return size > 1 && word[1 + size] == '=';
}

/* Yields the next of our options, and collects the other words in their order. */
static int next_option(int argc, char **argv, const struct option *table, Strv *arguments) {
    for (;;) {
        while (optind < argc && is_fuzzer_flag(argv[optind]))
            strv_add(arguments, argv[optind++]);
        const int option = cli_next_option(argc, argv, "-:ho:j:", table);
        if (option != 1)
            return option;
        strv_add(arguments, optarg);
    }
}

static int options_parse(int argc, char **argv, Options *options) {
    enum {
        OPTION_LCOV = OPTION_FIRST,
        OPTION_CORPUS,
        OPTION_TOTALS_ONLY,
        OPTION_ISOLATE,
        OPTION_MAX_LEN,
        OPTION_SHARED,
        OPTION_BUDGET,
        OPTION_SYMBOLIZER,
        OPTION_LIMIT,
        OPTION_SOURCE_DIR,
        OPTION_TRY_HOST,
        OPTION_JSON,
    };
    static const struct option table[] = {
        { "output", required_argument, NULL, 'o' },
        { "jobs", required_argument, NULL, 'j' },
        { "lcov", required_argument, NULL, OPTION_LCOV },
        { "corpus", required_argument, NULL, OPTION_CORPUS },
        { "totals-only", no_argument, NULL, OPTION_TOTALS_ONLY },
        { "isolate", no_argument, NULL, OPTION_ISOLATE },
        { "max-len", required_argument, NULL, OPTION_MAX_LEN },
        { "shared", no_argument, NULL, OPTION_SHARED },
        { "budget", required_argument, NULL, OPTION_BUDGET },
        { "symboliser", required_argument, NULL, OPTION_SYMBOLIZER },
        { "limit", required_argument, NULL, OPTION_LIMIT },
        { "source-dir", required_argument, NULL, OPTION_SOURCE_DIR },
        { "try-host", no_argument, NULL, OPTION_TRY_HOST },
        { "json", no_argument, NULL, OPTION_JSON },
        CLI_STANDARD_OPTIONS,
    };

    for (int option; (option = next_option(argc, argv, table, &options->arguments)) != -1;)
        switch (option) {
        case 'o':
            options->output = optarg;
            break;
        case 'j':
            if (parse_integer(optarg, 1, JOBS_MAX, &options->jobs) < 0)
                return cli_usage("--jobs cannot be '%s'; write a number from 1 to %d", optarg, JOBS_MAX);
            break;
        case OPTION_LCOV:
            options->lcov = optarg;
            break;
        case OPTION_CORPUS:
            strv_add(&options->corpora, optarg);
            break;
        case OPTION_TOTALS_ONLY:
            options->totals_only = true;
            break;
        case OPTION_ISOLATE:
            options->isolate = true;
            break;
        case OPTION_MAX_LEN:
            if (parse_integer(optarg, 1, INT64_MAX, &options->max_len) < 0)
                return cli_usage("--max-len cannot be '%s'; write a number of bytes, from 1", optarg);
            break;
        case OPTION_SHARED:
            options->shared = true;
            break;
        case OPTION_BUDGET:
            if (parse_duration(optarg, &options->budget) < 0 || options->budget < FUZZWATCH_BUDGET_MIN ||
                options->budget > DAY)
                return cli_usage("--budget cannot be '%s'; write a time from 250ms to 1d, like 10s", optarg);
            break;
        case OPTION_SYMBOLIZER:
            options->symbolizer.program = optarg;
            break;
        case OPTION_LIMIT:
            if (parse_integer(optarg, 0, INT32_MAX, &options->limit) < 0)
                return cli_usage("--limit cannot be '%s'; write a number, or 0 for all", optarg);
            break;
        case OPTION_SOURCE_DIR:
            strv_add(&options->source_directories, optarg);
            break;
        case OPTION_TRY_HOST:
            options->try_host = true;
            break;
        case OPTION_JSON:
            options->json = true;
            break;
        default:
            return cli_standard_option(option, help);
        }

    strv_add_array(&options->arguments, (const char *const *) argv + optind);
    if (options->try_host && (options->output || options->arguments.count > 0))
        return cli_usage("--try-host measures nothing; give it no binary and no query");
    if (options->json && streq(options->lcov ?: "", "-"))
        return cli_usage("--json and --lcov - would share the standard output; give --lcov a file");
    return CLI_CONTINUE;
}

static void options_done(Options *options) {
    strv_done(&options->source_directories);
    strv_done(&options->corpora);
    strv_done(&options->arguments);
}

int main(int argc, char **argv) {
    CLEANUP(options_done) Options options = { .budget = 10 * SECOND, .limit = 20 };
    const int status = options_parse(argc, argv, &options);
    if (status != CLI_CONTINUE)
        return cli_exit(status);
    if (options.try_host)
        return cli_exit(try_host());
    return cli_exit(options.output ? measure(&options) : query(&options));
}
