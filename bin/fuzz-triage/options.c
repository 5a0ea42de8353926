#include "options.h"

#include "base/pattern.h"
#include "base/text.h"
#include "cli/cli.h"
#include "fuzzwatch/fuzzwatch.h"
#include "process/verdict.h"

static const char help[] =
    "Usage: fuzz-triage signature [OPTION]... REPORT...\n"
    "       fuzz-triage replay [OPTION]... ARTIFACT -- COMMAND...\n"
    "       fuzz-triage minimise [OPTION]... -o FILE ARTIFACT -- COMMAND...\n"
    "       fuzz-triage modules [OPTION]... [INPUT]... -- COMMAND...\n"
    "Name the bug in a report; run COMMAND on an input to confirm a bug, or to shrink the input;\n"
    "list a differential fuzzer's modules, and how many of the inputs each answers.\n\n"
    "      --target TARGET  the target that failed\n"
    "      --pattern RE     add to the key what this extended regular expression finds\n"
    "      --differential KEY=VALUE\n"
    "                       where a differential fuzzer is not like bitcoinfuzz\n"
    "signature and modules:\n"
    "      --json           print objects\n"
    "replay and minimise:\n"
    "      --runs N         try the artifact up to N times (5)\n"
    "      --known FILE     stop at the first run whose signature is a line of FILE\n"
    "      --budget DURATION\n"
    "                       call a run hung after this much scheduled time (60s)\n"
    "replay:\n"
    "      --ask WHEN       run each module alone: on a mismatch (the default), never or always\n"
    "minimise:\n"
    "      --signature ID   keep this signature, not the first that the artifact gives\n"
    "      --for TIME       search for this long at most (60s)\n"
    "  -o, --output FILE    write the smallest input here\n\n" CLI_STANDARD_HELP;

enum {
    OPTION_OUTPUT = 'o',
    OPTION_TARGET = OPTION_FIRST,
    OPTION_PATTERN,
    OPTION_DIFFERENTIAL,
    OPTION_ASK,
    OPTION_JSON,
    OPTION_RUNS,
    OPTION_KNOWN,
    OPTION_BUDGET,
    OPTION_SIGNATURE,
    OPTION_FOR,
};

enum {
    RUNS_MAX = 1000
};

static const struct option table[] = {
    { "target", required_argument, NULL, OPTION_TARGET },
    { "pattern", required_argument, NULL, OPTION_PATTERN },
    { "differential", required_argument, NULL, OPTION_DIFFERENTIAL },
    { "ask", required_argument, NULL, OPTION_ASK },
    { "json", no_argument, NULL, OPTION_JSON },
    { "runs", required_argument, NULL, OPTION_RUNS },
    { "known", required_argument, NULL, OPTION_KNOWN },
    { "budget", required_argument, NULL, OPTION_BUDGET },
    { "signature", required_argument, NULL, OPTION_SIGNATURE },
    { "for", required_argument, NULL, OPTION_FOR },
    { "output", required_argument, NULL, OPTION_OUTPUT },
    CLI_STANDARD_OPTIONS,
};

static int take_dialect(const char *assignment, Options *options) {
    AUTO_FREE char *key = xstrndup(assignment, strcspn(assignment, "="));
    Error error;

    if (assignment[strlen(key)] != '=')
        return cli_usage("--differential takes KEY=VALUE, such as variable=MODULES, not '%s'", assignment);
    if (dialect_set(&options->dialect, key, assignment + strlen(key) + 1, &error) < 0)
        return cli_usage("--differential: %s", error.message);
    options->keys.mismatch = dialect_get(&options->dialect, DIALECT_MISMATCH);
    return CLI_CONTINUE;
}

static int take_ask(const char *word, Options *options) {
    const int ask = name_lookup(ask_names, ASK_COUNT, word);
    if (ask < 0)
        return cli_usage("--ask takes mismatch, never or always, not '%s'", word);
    options->ask = (Ask) ask;
    return CLI_CONTINUE;
}

static int take_option(int option, Options *options) {
    Error error;
    switch (option) {
    case OPTION_TARGET:
        options->keys.target = optarg;
        break;
    case OPTION_PATTERN:
        if (pattern_check(optarg, &error) < 0)
            return cli_usage("--pattern: %s", error.message);
        options->keys.pattern = optarg;
        break;
    case OPTION_DIFFERENTIAL:
        return take_dialect(optarg, options);
    case OPTION_ASK:
        return take_ask(optarg, options);
    case OPTION_JSON:
        options->json = true;
        break;
    case OPTION_RUNS:
        if (parse_integer(optarg, 1, RUNS_MAX, &options->runs) < 0)
            return cli_usage("--runs takes a number from 1 to %d, not '%s'", RUNS_MAX, optarg);
        break;
    case OPTION_KNOWN:
        options->known = optarg;
        break;
    case OPTION_BUDGET:
        if (parse_duration(optarg, &options->budget) < 0 || options->budget < FUZZWATCH_BUDGET_MIN)
            return cli_usage("--budget takes a time of at least %dms, not '%s'", FUZZWATCH_BUDGET_MIN / 1000,
                             optarg);
        break;
    case OPTION_SIGNATURE:
        if (strlen(optarg) != SIGNATURE_ID_SIZE || optarg[strspn(optarg, "0123456789abcdef")])
            return cli_usage("--signature takes %d hexadecimal digits, not '%s'", SIGNATURE_ID_SIZE, optarg);
        options->signature = optarg;
        break;
    case OPTION_FOR:
        if (parse_duration(optarg, &options->search_time) < 0)
            return cli_usage("--for takes a time such as 90s or 5m, not '%s'", optarg);
        break;
    case OPTION_OUTPUT:
        options->output = optarg;
        break;
    default:
        return cli_standard_option(option, help);
    }
    return CLI_CONTINUE;
}

static int check_operands(const Options *options) {
    if (options->verb != VERB_MINIMISE && (options->output || options->signature))
        return cli_usage("--output and --signature are for minimise");
    if (options->verb == VERB_SIGNATURE)
        return options->file_count > 0 ? CLI_CONTINUE : cli_usage("name a report, or - for standard input");
    if (options->verb == VERB_MODULES)
        return options->command[0] ? CLI_CONTINUE : cli_usage("give --, then the command that runs inputs");
    if (options->file_count != 1 || !options->command[0])
        return cli_usage("give one artifact, then --, then the command that runs it");
    if (options->verb == VERB_MINIMISE && !options->output)
        return cli_usage("name the file for the smallest input with -o");
    return CLI_CONTINUE;
}

void options_done(Options *options) {
    strv_done(&options->dialect);
}

int options_parse(int argc, char **argv, Options *options) {
    static const char *const verbs[] = { "signature", "replay", "minimise", "modules" };
    static const struct option standard[] = { CLI_STANDARD_OPTIONS };
    int option = cli_next_option(argc, argv, "+:h", standard);
    if (option != -1)
        return cli_standard_option(option, help);
    if (optind >= argc)
        return cli_usage("name a verb");
    const int verb = name_lookup(verbs, ARRAY_SIZE(verbs), argv[optind]);
    if (verb < 0)
        return cli_usage("unknown verb '%s'", argv[optind]);
    argc -= optind;
    argv += optind;
    optind = 0; /* makes getopt start afresh for the verb */

    int ours = 1;
    while (ours < argc && (verb == VERB_SIGNATURE || !streq(argv[ours], "--")))
        ours++;
    *options = (Options){ .verb = (Verb) verb,
                          .runs = 5,
                          .budget = MINUTE,
                          .search_time = MINUTE,
                          .command = (const char *const *) argv + MIN(ours + 1, argc) };
    while ((option = cli_next_option(ours, argv, ":ho:", table)) != -1) {
        const int status = take_option(option, options);
        if (status != CLI_CONTINUE)
            return status;
    }
    /* Any command but fuzz-exec inherits our environment, so it loads only the modules that the variable
     * names. */
    const char *chosen = getenv(dialect_get(&options->dialect, DIALECT_VARIABLE));
    if (chosen && chosen[0] != '\0' && options->command[0] && !verdict_is_fuzz_exec(options->command[0]))
        (void) dialect_set(&options->dialect, dialect_keys[DIALECT_MODULES], chosen, &(Error){ 0 });
    options->files = argv + optind;
    options->file_count = ours - optind;
    return check_operands(options);
}
