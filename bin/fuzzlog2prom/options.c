#include "options.h"

#include "base/text.h"
#include "cli/cli.h"
#include "metrics/exposition.h"

static const char help[] =
    "Usage: fuzzlog2prom [OPTION]... [LOG]\n"
    "Turn a fuzzer's output, from LOG or standard input, into Prometheus metrics.\n"
    "Reads libFuzzer, AFL++, Go, honggfuzz and LibAFL, also through docker, kubectl and journalctl.\n"
    "\n"
    "  -o, --output FILE    keep the metrics in FILE, instead of printing them at the end\n"
    "      --target TARGET  label the metrics with this target\n"
    "      --label KEY=VAL  add a label; may be repeated\n"
    "      --prefix PREFIX  start the metrics' names with this, instead of " METRIC_PREFIX "\n"
    "      --state FILE     carry the totals over a restart of this program\n"
    "      --events         print events as JSON lines\n"
    "      --tee            copy the input to standard output\n"
    "      --marks          the input is fuzz-launch's, and names its campaign\n"
    "      --drain          read only what is waiting, then finish\n" CLI_STANDARD_HELP "\n"
    "Example: docker logs -f bitcoinfuzz-script-1 2>&1 | fuzzlog2prom --target script -o script.prom\n";

enum {
    OPTION_TARGET = OPTION_FIRST,
    OPTION_LABEL,
    OPTION_PREFIX,
    OPTION_STATE,
    OPTION_EVENTS,
    OPTION_TEE,
    OPTION_MARKS,
    OPTION_DRAIN,
};

static const struct option long_options[] = {
    { "output", required_argument, NULL, 'o' },         { "target", required_argument, NULL, OPTION_TARGET },
    { "label", required_argument, NULL, OPTION_LABEL }, { "prefix", required_argument, NULL, OPTION_PREFIX },
    { "state", required_argument, NULL, OPTION_STATE }, { "events", no_argument, NULL, OPTION_EVENTS },
    { "tee", no_argument, NULL, OPTION_TEE },           { "marks", no_argument, NULL, OPTION_MARKS },
    { "drain", no_argument, NULL, OPTION_DRAIN },       CLI_STANDARD_OPTIONS,
};

#define NAME_FORM "letters, digits and _, starting with a letter"

static bool is_metric_name(const char *name) {
    static const char allowed[] = "0123456789_ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    return name[0] != '\0' && name[strspn(name, allowed)] == '\0' && !strchr("0123456789_", name[0]);
}

static int add_label(Options *options, Strv *names, const char *assignment) {
    const char *equals = strchr(assignment, '=');
    if (!equals)
        return cli_usage("--label '%s' has no value; write it like host=alpha", assignment);
    AUTO_FREE char *name = xstrndup(assignment, (size_t) (equals - assignment));
    if (!is_metric_name(name))
        return cli_usage("'%s' cannot name a label; use " NAME_FORM, name);
    if (streq(name, "target"))
        return cli_usage("the label 'target' is set with --target");
    /* The last two belong to histograms and summaries. */
    if (streq(name, "kind") || streq(name, "le") || streq(name, "quantile"))
        return cli_usage("the label '%s' is reserved; choose another name", name);
    if (strv_contains(names, name))
        return cli_usage("the label '%s' is given twice", name);
    strv_add(names, name);
    metric_label(&options->labels, name, equals + 1);
    return CLI_CONTINUE;
}

static int set_prefix(Options *options, const char *prefix) {
    if (!is_metric_name(prefix))
        return cli_usage("'%s' cannot start a metric's name; use " NAME_FORM, prefix);
    str_replace(&options->prefix, xasprintf("%s%s", prefix, endswith(prefix, "_") ? "" : "_"));
    return CLI_CONTINUE;
}

static int set_text(const char **field, const char *option, const char *text) {
    *field = text;
    return text[0] != '\0' ? CLI_CONTINUE : cli_usage("%s needs a value", option);
}

static int take_option(Options *options, Strv *label_names, int option) {
    switch (option) {
    case 'o':
        return set_text(&options->output, "-o", optarg);
    case OPTION_TARGET:
        return set_text(&options->target, "--target", optarg);
    case OPTION_STATE:
        return set_text(&options->state, "--state", optarg);
    case OPTION_LABEL:
        return add_label(options, label_names, optarg);
    case OPTION_PREFIX:
        return set_prefix(options, optarg);
    case OPTION_EVENTS:
        options->events = true;
        return CLI_CONTINUE;
    case OPTION_TEE:
        options->tee = true;
        return CLI_CONTINUE;
    case OPTION_MARKS:
        options->marks = true;
        return CLI_CONTINUE;
    case OPTION_DRAIN:
        options->drain = true;
        return CLI_CONTINUE;
    default:
        return cli_standard_option(option, help);
    }
}

int options_parse(int argc, char **argv, Options *options) {
    CLEANUP(strv_done) Strv label_names = { 0 };
    options->prefix = xstrdup(METRIC_PREFIX);

    for (int option; (option = cli_next_option(argc, argv, ":ho:", long_options)) >= 0;) {
        const int status = take_option(options, &label_names, option);
        if (status != CLI_CONTINUE)
            return status;
    }
    if (argc - optind > 1)
        return cli_usage("'%s' is one log too many; join logs with cat", argv[optind + 1]);
    if (optind < argc && !streq(argv[optind], "-"))
        options->log = argv[optind];
    if (options->output && streq(options->output, "-"))
        options->output = NULL;

    if (options->events && options->tee)
        return cli_usage("--events and --tee both need standard output; choose one");
    if (options->marks && strv_contains(&label_names, "campaign_id"))
        return cli_usage("with --marks, the label 'campaign_id' comes from the input");
    if (options->output && options->state && streq(options->output, options->state))
        return cli_usage("-o and --state both name '%s'; give each a file", options->output);
    return CLI_CONTINUE;
}

void options_done(Options *options) {
    free(options->prefix);
    buffer_done(&options->labels);
}
