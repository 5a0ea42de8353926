/* fuzz-schedule(8): schedules: as systemd timers. */
#include "base/text.h"
#include "verbs.h"

typedef struct Verb {
    const char *name;
    int (*run)(const Options *options);
    const char *argument; /* what it takes, or NULL */
} Verb;

static const Verb verbs[] = {
    { "list", verb_list, NULL },
    { "generate", verb_generate, "a directory" },
    { "apply", verb_apply, NULL },
    { "start", verb_start, "the name of a schedule" },
};

static const char help[] =
    "Usage: fuzz-schedule VERB [OPTION]...\n"
    "Start campaigns at the times in schedules:, through systemd timers.\n"
    "\n"
    "  list                 show each schedule, its next run and any problem\n"
    "  generate DIR         write the timers, as the generator does\n"
    "  apply                make the manager's timers follow the configuration\n"
    "  start NAME           start the campaign of one schedule, as its timer does\n"
    "\n"
    "      --json           with list, print one object a line\n" CLI_CONFIG_HELP CLI_STANDARD_HELP;

static int options_parse(int argc, char **argv, Options *options) {
    enum {
        OPTION_JSON = OPTION_FIRST
    };
    static const struct option table[] = {
        { "json", no_argument, NULL, OPTION_JSON },
        CLI_CONFIG_OPTIONS,
        CLI_STANDARD_OPTIONS,
    };

    for (int option; (option = cli_next_option(argc, argv, ":h", table)) != -1;)
        if (option == OPTION_JSON)
            options->json = true;
        else if (!cli_config_option(option, &options->config))
            return cli_standard_option(option, help);
    return optind < argc ? CLI_CONTINUE : cli_usage("name a verb");
}

static int dispatch(int argc, char **argv) {
    Options options = { 0 };
    const int status = options_parse(argc, argv, &options);
    if (status != CLI_CONTINUE)
        return status;

    const char *name = argv[optind++];
    for (const Verb *verb = verbs; verb < verbs + ARRAY_SIZE(verbs); verb++) {
        if (!streq(verb->name, name))
            continue;
        if (verb->argument && optind == argc)
            return cli_usage("%s needs %s", name, verb->argument);
        if (verb->argument)
            options.argument = argv[optind++];
        if (optind < argc)
            return cli_usage("unexpected argument '%s'", argv[optind]);
        if (options.json && verb->run != verb_list)
            return cli_usage("only list takes --json");
        return verb->run(&options);
    }
    return cli_usage("unknown verb '%s'", name);
}

/* systemd.generator(7). The journal is not up yet, so reporting problems is left to apply. */
static int run_as_generator(int argc, char **argv) {
    if (argc != 2 && argc != 4)
        return cli_fail(EXIT_USAGE, "a generator takes one directory or three; see fuzz-schedule(8)");
    const char *scope = getenv("SYSTEMD_SCOPE");
    const Options options = {
        .config.scope = scope && streq(scope, "user") ? SCOPE_USER : SCOPE_SYSTEM,
        .argument = argv[1],
    };
    (void) verb_generate(&options);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    if (endswith(program_invocation_short_name, "-generator"))
        return run_as_generator(argc, argv);
    return cli_exit(dispatch(argc, argv));
}
