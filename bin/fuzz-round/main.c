/* fuzz-round(1): one finite run of every target at one commit. */
#include "base/text.h"
#include "round/ref.h"
#include "round/schema.h"
#include "verbs.h"

enum {
    OPTION_FILE = OPTION_FIRST,
    OPTION_REF,
    OPTION_FOR,
    OPTION_ID,
    OPTION_URL,
    OPTION_CORPUS_ROOT,
    OPTION_KEEP,
    OPTION_EVENTS,
    OPTION_RECORD,
    OPTION_JOBS,
};

#define BIT(option) (1U << ((option) -OPTION_VERSION))
#define CONFIGURING (BIT(OPTION_CONFIG) | BIT(OPTION_SYSTEM) | BIT(OPTION_USER))
#define PLANNING (BIT(OPTION_FILE) | BIT(OPTION_REF) | BIT(OPTION_FOR) | BIT(OPTION_ID) | BIT(OPTION_URL))
#define RUNNING (BIT(OPTION_FILE) | BIT(OPTION_CORPUS_ROOT) | CONFIGURING)
#define MERGING (BIT(OPTION_KEEP) | BIT(OPTION_EVENTS) | CONFIGURING)

typedef struct Verb {
    const char *name;
    int (*run)(const Options *options);
    const char *arguments;
    int argument_count;
    unsigned options;
} Verb;

static const Verb verbs[] = {
    { "plan", verb_plan, "DIR", 1, PLANNING },
    { "run", verb_run, "DIR TARGET", 2, RUNNING },
    { "merge", verb_merge, "DIR ROUNDS", 2, MERGING | BIT(OPTION_RECORD) },
    { "all", verb_all, "DIR ROUNDS", 2, PLANNING | MERGING | BIT(OPTION_CORPUS_ROOT) | BIT(OPTION_JOBS) },
    { "import", verb_import, "DATA ROUNDS", 2, BIT(OPTION_KEEP) },
    { "export", verb_export, "ROUNDS", 1, 0 },
};

static const char help[] =
    "Usage: fuzz-round VERB [OPTION]... ARGUMENT...\n"
    "Fuzz every target of one commit for a fixed time. DIR holds a round while it is under way,\n"
    "and the file ROUNDS those that are finished.\n"
    "\n"
    "  plan DIR              resolve the ref, and list its targets\n"
    "  run DIR TARGET        build and fuzz one, publish its corpus, and write its result\n"
    "  merge DIR ROUNDS      add the round, if it has exactly one result for each target\n"
    "  all DIR ROUNDS        all three on this host, within its budget\n"
    "  import DATA ROUNDS    add the campaigns of Lodestar's data.json\n"
    "  export ROUNDS         print such a file\n"
    "\n"
    "  -f, --file FILE      the project's round file (round.yaml)\n"
    "      --ref REF        plan: this branch, tag or commit, and not the file's\n"
    "      --for DURATION   plan: fuzz each target so long (2h)\n"
    "      --id N           plan: the round's number (the seconds since 1970)\n"
    "      --url URL        plan: a link to the run\n"
    "      --corpus-root DIR\n"
    "                       run: keep the lasting corpora here, and not in the state directory\n"
    "      --keep N         merge, import: rounds to keep of each project (3)\n"
    "      --events         merge: print an event for each result\n"
    "      --record         merge: store those events in this host's history\n"
    "  -j, --jobs N         all: jobs at once (as many as the budget has room for)\n" CLI_CONFIG_HELP
        CLI_STANDARD_HELP;

static const struct option table[] = {
    { "file", required_argument, NULL, OPTION_FILE },
    { "ref", required_argument, NULL, OPTION_REF },
    { "for", required_argument, NULL, OPTION_FOR },
    { "id", required_argument, NULL, OPTION_ID },
    { "url", required_argument, NULL, OPTION_URL },
    { "corpus-root", required_argument, NULL, OPTION_CORPUS_ROOT },
    { "keep", required_argument, NULL, OPTION_KEEP },
    { "events", no_argument, NULL, OPTION_EVENTS },
    { "record", no_argument, NULL, OPTION_RECORD },
    { "jobs", required_argument, NULL, OPTION_JOBS },
    CLI_CONFIG_OPTIONS,
    CLI_STANDARD_OPTIONS,
};

static int take_positive(const char *flag, int64_t *ret_value) {
    if (parse_integer(optarg, 1, INT64_MAX, ret_value) < 0)
        return cli_usage("%s cannot be '%s'; write %s", flag, optarg, field_positive.form);
    return CLI_CONTINUE;
}

static bool is_url(const char *text) {
    AUTO_JSON json_t *value = json_string(text);
    return field_url.accepts(value);
}

static int take_option(int option, Options *options) {
    switch (option) {
    case OPTION_FILE:
        options->file = optarg;
        return CLI_CONTINUE;
    case OPTION_REF:
        options->ref = optarg;
        return ref_is_valid(optarg) ? CLI_CONTINUE
                                    : cli_usage("--ref cannot be '%s'; write " REF_FORM, optarg);
    case OPTION_FOR:
        if (parse_duration(optarg, &options->duration) < 0 || options->duration < SECOND ||
            options->duration > ROUND_SECONDS_MAX * SECOND)
            return cli_usage("--for cannot be '%s'; write a time from a second to a year, like 2h", optarg);
        return CLI_CONTINUE;
    case OPTION_ID:
        return take_positive("--id", &options->id);
    case OPTION_URL:
        options->url = optarg;
        return is_url(optarg) ? CLI_CONTINUE
                              : cli_usage("--url cannot be '%s'; write %s", optarg, field_url.form);
    case OPTION_CORPUS_ROOT:
        options->corpus_root = optarg;
        return optarg[0] ? CLI_CONTINUE : cli_usage("--corpus-root is empty; name a directory");
    case OPTION_KEEP:
        return take_positive("--keep", &options->keep);
    case OPTION_EVENTS:
        options->events = true;
        return CLI_CONTINUE;
    case OPTION_RECORD:
        options->record = true;
        return CLI_CONTINUE;
    case OPTION_JOBS:
        return take_positive("--jobs", &options->jobs);
    default:
        return cli_config_option(option, &options->choice) ? CLI_CONTINUE : cli_standard_option(option, help);
    }
}

static int run_verb(const Verb *verb, const Options *options, int argument_count, unsigned given) {
    for (const struct option *option = table; option->name; option++)
        if (option->val > OPTION_VERSION && (given & ~verb->options & BIT(option->val)))
            return cli_usage("%s takes no --%s", verb->name, option->name);
    if (argument_count != verb->argument_count)
        return cli_usage("%s takes %s", verb->name, verb->arguments);
    for (int i = 0; i < argument_count; i++)
        if (options->arguments[i][0] == '\0')
            return cli_usage("an argument is empty; %s takes %s", verb->name, verb->arguments);
    return verb->run(options);
}

static int long_form(int option) {
    switch (option) {
    case 'f':
        return OPTION_FILE;
    case 'j':
        return OPTION_JOBS;
    default:
        return option;
    }
}

static int dispatch(int argc, char **argv) {
    Options options = { .file = "round.yaml", .id = ABSENT, .duration = ABSENT, .keep = 3, .jobs = ABSENT };
    unsigned given = 0;

    for (int option; (option = cli_next_option(argc, argv, ":hf:j:", table)) != -1;) {
        const int long_option = long_form(option);
        const int status = take_option(long_option, &options);
        if (status != CLI_CONTINUE)
            return status;
        given |= long_option > OPTION_VERSION ? BIT(long_option) : 0;
    }
    if (optind >= argc)
        return cli_usage("name a verb");

    options.arguments = argv + optind + 1;
    for (size_t i = 0; i < ARRAY_SIZE(verbs); i++)
        if (streq(verbs[i].name, argv[optind]))
            return run_verb(&verbs[i], &options, argc - optind - 1, given);
    return cli_usage("unknown verb '%s'", argv[optind]);
}

int main(int argc, char **argv) {
    return cli_exit(dispatch(argc, argv));
}
