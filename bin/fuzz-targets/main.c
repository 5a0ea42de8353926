/* fuzz-targets(1): the fuzzer's own files, as a list of targets. */
#include "cli/table.h"
#include "config/options.h"
#include "target/json.h"
#include "target/problem.h"
#include "target/runners.h"
#include "target/variant.h"

typedef struct Options {
    ConfigChoice config;
    const char *compose;
    bool json;
    const char *name;
} Options;

static const char help[] =
    "Usage: fuzz-targets [OPTION]... [TARGET]\n"
    "List the targets that can be fuzzed, or show one.\n"
    "\n"
    "      --json           print one object a line, with every detail\n"
    "      --compose FILE   list this Compose file or folder, and read no configuration\n" CLI_CONFIG_HELP
        CLI_STANDARD_HELP;

static int options_parse(int argc, char **argv, Options *options) {
    enum {
        OPTION_JSON = OPTION_FIRST,
        OPTION_COMPOSE,
    };
    static const struct option table[] = {
        { "json", no_argument, NULL, OPTION_JSON },
        { "compose", required_argument, NULL, OPTION_COMPOSE },
        CLI_CONFIG_OPTIONS,
        CLI_STANDARD_OPTIONS,
    };

    for (int option; (option = cli_next_option(argc, argv, ":h", table)) != -1;)
        if (option == OPTION_JSON)
            options->json = true;
        else if (option == OPTION_COMPOSE && options->compose)
            return cli_usage("--compose takes one file; join several with Compose's include:");
        else if (option == OPTION_COMPOSE)
            options->compose = optarg;
        else if (!cli_config_option(option, &options->config))
            return cli_standard_option(option, help);

    if (optind < argc && !options->compose)
        options->name = argv[optind++];
    if (optind < argc)
        return cli_usage("unexpected argument '%s'", argv[optind]);
    return CLI_CONTINUE;
}

static void print_table(const TargetList *list) {
    CLEANUP(table_done) Table table = table_new("TARGET SOURCE RUNNER CPUS MEMORY RUNS");
    for (const Target *target = list->items; target < list->items + list->count; target++) {
        table_add(&table, target->name);
        table_add(&table, target->source);
        table_add(&table, runner_name(target->runner));
        table_addf(&table, "%g", (double) target->settings.millicores / 1000);
        table_add(&table, format_size(target->settings.memory).text);
        if (problem_is_shared(list, target))
            table_add(&table, "problem: see above");
        else if (target->problem)
            table_addf(&table, "problem: %s", target->problem);
        else
            table_add(&table, target_build_name(target));
    }
    table_print(&table);
}

static void add_variant_row(Table *table, const Target *variant) {
    CLEANUP(strv_done) Strv names = { 0 };

    target_sanitizer_names(variant, &names);
    AUTO_FREE char *sanitizers = names.count > 0 ? strv_join(&names, ",") : xstrdup("none");
    table_add(table, variant->name);
    table_add(table, variant->variant);
    table_add(table, variant->problem ? "" : engine_name(variant->engine));
    table_add(table, variant->problem ? "" : sanitizers);
    table_add(table, variant->problem ? "problem: see above" : target_build_name(variant));
}

static void print_variants(const TargetList *list) {
    CLEANUP(table_done) Table table = table_new("TARGET VARIANT ENGINE SANITIZERS RUNS");

    for (const Target *target = list->items; target < list->items + list->count; target++)
        for (size_t i = 0; target->variant && i < target_variant_count(target); i++)
            add_variant_row(&table, target_variant_at(target, i));
    if (table.cells.count == table.columns)
        return;
    (void) putchar('\n');
    table_print(&table);
}

static void print_problems(const TargetList *list) {
    CLEANUP(strv_done) Strv of_variants = { 0 };
    Error error;

    for (size_t i = 0; i < list->count; i++) {
        AUTO_FREE char *subject = problem_subject(list, &list->items[i]);
        if (subject)
            log_warning("%s cannot run: %s", subject, list->items[i].problem);
        if (!list->items[i].problem && target_check_pinned(&list->items[i], &error) < 0)
            log_warning("%s; correct its variant:, or it will not start", error.message);
    }
    problem_list_variants(list, &of_variants);
    STRV_FOREACH (sentence, &of_variants)
        log_warning("%s", sentence);
}

static void print_targets(const Options *options, const TargetList *list) {
    print_problems(list);
    for (size_t i = 0; i < list->count && options->json; i++) {
        AUTO_JSON json_t *object = target_to_json(&list->items[i]);
        json_print(object, stdout);
    }
    if (list->count > 0 && !options->json) {
        print_table(list);
        print_variants(list);
    }
}

static int show_one(const Options *options, const Config *config) {
    CLEANUP(target_done) Target target = { 0 };
    Error error;

    if (target_find(config, options->name, &target, &error) < 0)
        return cli_fail(EXIT_CONFIG, "%s", error.message);
    print_targets(options, &(TargetList){ .items = &target, .count = 1 });
    return target.problem ? EXIT_CONFIG : EXIT_SUCCESS;
}

static int show_all(const Options *options, const Config *config) {
    CLEANUP(target_list_done) TargetList list = { 0 };
    Error error;

    const int r = options->compose ? target_list_compose(options->compose, &list, &error)
                                   : target_list(config, &list, &error);
    if (r < 0)
        return cli_fail(EXIT_CONFIG, "%s", error.message);
    STRV_FOREACH (warning, &list.warnings)
        log_warning("%s", warning);
    if (list.count == 0 && list.warnings.count == 0)
        log_info("there are no targets; add sources: or targets: to %s", config->path);
    print_targets(options, &list);
    return EXIT_SUCCESS;
}

static int run(const Options *options) {
    CLEANUP(config_done) Config config = { 0 };
    const int status = options->compose ? EXIT_SUCCESS : cli_config_load(&options->config, &config);
    if (status != EXIT_SUCCESS)
        return status;
    return options->name ? show_one(options, &config) : show_all(options, &config);
}

int main(int argc, char **argv) {
    Options options = { 0 };
    const int status = options_parse(argc, argv, &options);
    return cli_exit(status == CLI_CONTINUE ? run(&options) : status);
}
