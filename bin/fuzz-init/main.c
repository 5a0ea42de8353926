/* fuzz-init(1): a first configuration for what lies at a path. */
#include <sys/stat.h>

#include "base/buffer.h"
#include "base/list.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/output.h"
#include "compose/project.h"
#include "config/entries.h"
#include "config/options.h"
#include "init.h"
#include "target/source.h"

enum {
    NAMES_SHOWN = 8
};

static const char help[] =
    "Usage: fuzz-init [OPTION]... PATH\n"
    "Write a first configuration for a Compose project, a folder of fuzzers or of several\n"
    "builds of them, one fuzzer, a cargo-fuzz crate, a Go module, or a checkout of Lodestar\n"
    "or bitcoinfuzz. If there is one already, print the lines to add.\n"
    "\n"
    "      --config FILE    write this file\n"
    "      --system         write the system's configuration\n"
    "      --user           write your own\n" CLI_STANDARD_HELP;

static int options_parse(int argc, char **argv, ConfigChoice *choice) {
    static const struct option table[] = { CLI_CONFIG_OPTIONS, CLI_STANDARD_OPTIONS };

    for (int option; (option = cli_next_option(argc, argv, ":h", table)) != -1;)
        if (!cli_config_option(option, choice))
            return cli_standard_option(option, help);
    if (optind == argc || argv[optind][0] == '\0')
        return cli_usage("name a project, a folder of fuzzers or one fuzzer");
    return optind + 1 < argc ? cli_usage("unexpected argument '%s'", argv[optind + 1]) : CLI_CONTINUE;
}

/* The folder, if the draft is of a native build of bitcoinfuzz; or NULL. */
static const char *native_checkout(const Draft *draft) {
    const SourceConfig *source = draft->config.source_count > 0 ? draft->config.sources : NULL;
    return source && streq(source->kind, "bitcoinfuzz") ? source->path : NULL;
}

static void describe_variants(const Config *config) {
    CLEANUP(strv_done) Strv names = { 0 };

    for (size_t i = 0; i < config->source_count; i++)
        strv_add(&names, config->sources[i].variant);
    AUTO_FREE char *joined = strv_join(&names, ", ");
    output_line("Their variants: %s. 'fuzzctl targets' shows what each checks.", joined);
}

static void describe(const char *path, const Draft *draft) {
    const TargetList *targets = &draft->targets;
    CLEANUP(buffer_done) Buffer names = { 0 };

    STRV_FOREACH (warning, &targets->warnings)
        log_warning("%s", warning);
    for (size_t i = 0; i < MIN(targets->count, NAMES_SHOWN); i++)
        buffer_printf(&names, "%s%s", i > 0 ? ", " : "", targets->items[i].name);
    if (targets->count == 0)
        output_line("%s is %s, whose first build will name its targets.", path, draft->what);
    else
        output_line("%s is %s, with %zu target%s: %s%s", path, draft->what, targets->count,
                    targets->count == 1 ? "" : "s", buffer_text(&names),
                    targets->count > NAMES_SHOWN ? ", ..." : "");
    if (draft->config.source_count > 0 && draft->config.sources->variant)
        describe_variants(&draft->config);
    if (native_checkout(draft) && project_lies_in(native_checkout(draft)))
        output_line("To run its containers instead, name its Compose file.");
    if (draft->config.target_count > 0 && streq(path_basename(path), BITCOINFUZZ_PROGRAM))
        log_warning("no " BITCOINFUZZ_DRIVER " lies beside it to name its targets; name the program in its "
                    "checkout, or set FUZZ in the target's env:");
}

/* The first of the draft's targets whose name the present configuration has; or NULL. */
static const char *find_taken_name(const Draft *draft, const Config *present) {
    CLEANUP(target_list_done) TargetList taken = { 0 };
    Error ignored;

    (void) target_list(present, &taken, &ignored);
    LIST_FOREACH (target, &draft->targets)
        LIST_FOREACH (other, &taken)
            if (streq(target->name, other->name))
                return target->name;
    return NULL;
}

static void print_addition(const Draft *draft, const Config *present) {
    const bool is_source = draft->config.source_count > 0;
    const bool has_section = (is_source ? present->source_count : present->target_count) > 0;
    const char *taken;

    if (has_section)
        output_line("%s exists, and is left as it is. Add under its %s:", draft->config.path, draft->section);
    else
        output_line("%s exists, and is left as it is. Add to it:", draft->config.path);
    (void) printf("\n%s%s%s\n", has_section ? "" : draft->section, has_section ? "" : ":\n", draft->entry);
    if (!is_source && config_target(present, draft->config.targets->name))
        output_line("It has a target called %s already, so give this one another name.",
                    draft->config.targets->name);
    if (draft_replaces_source(draft, present))
        output_line("Remove its sources without variant: for these folders, which would hide the variants.");
    if (native_checkout(draft) && has_compose_source(present, native_checkout(draft)))
        output_line("Remove its compose: source for this checkout, whose targets have the same names.");
    else if (is_source && !draft->config.sources->variant && (taken = find_taken_name(draft, present)))
        output_line("It has a target called %s already, which would hide this one. If they are builds of one "
                    "fuzzer, give each source a variant:; see fuzzpipe-variants(7).",
                    taken);
    if (present->path && present->defaults.keep_going == ABSENT)
        output_line("To fuzz on after a crash, also set 'keep-going: true' under defaults:.");
}

static int leave_alone(const ConfigChoice *choice, const Draft *draft) {
    CLEANUP(config_done) Config present = { 0 };
    Error error;

    if (config_load(choice, &present, &error) < 0)
        log_warning("%s", error.message);
    const bool has_it = draft_is_in(draft, &present);
    if (has_it)
        output_line("%s has it already.", present.path);
    else
        print_addition(draft, &present);
    advise(choice, &draft->config, &draft->targets);
    return has_it ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run(const ConfigChoice *choice, const char *argument) {
    Scope scope;
    bool named;
    AUTO_FREE char *file = config_locate(choice, &scope, &named), *path = path_absolute(argument);
    CLEANUP(draft_done) Draft draft = { 0 };
    struct stat st;
    Error error;

    if (recognise(&(Destination){ file, scope }, path, &draft, &error) < 0)
        return cli_fail(EXIT_CONFIG, "%s", error.message);
    describe(path, &draft);
    const int r = lstat(file, &st) == 0 ? -EEXIST : draft_write(&draft, &error);
    if (r == -EEXIST)
        return leave_alone(choice, &draft);
    if (r < 0)
        return cli_fail(EXIT_FAILURE, "%s", error.message);
    output_line("Wrote %s.", file);
    advise(choice, &draft.config, &draft.targets);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    ConfigChoice choice = { 0 };
    const int status = options_parse(argc, argv, &choice);
    return cli_exit(status == CLI_CONTINUE ? run(&choice, argv[optind]) : status);
}
