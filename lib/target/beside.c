#include "target/beside.h"

#include "base/input.h"
#include "base/text.h"
#include "target/dictionary.h"
#include "target/options.h"

/* What lies beside one program. A path is NULL if there is no such file. */
typedef struct Beside {
    bool has_options;
    FuzzerOptions options;
    char *dictionary; /* the one that the options name, or else NAME.dict */
    char *seeds;
} Beside;

static void beside_done(Beside *beside) {
    fuzzer_options_done(&beside->options);
    free(beside->dictionary);
    free(beside->seeds);
}

static char *find_file(const Target *target, const char *suffix) {
    AUTO_FREE char *path = xasprintf("%s%s", target->command.items[0], suffix);
    return input_exists(path) ? TAKE(path) : NULL;
}

/* Options that cannot be read become the target's problem. */
static Beside beside_read(Target *target) {
    AUTO_FREE char *path = find_file(target, ".options"), *text = NULL;
    Beside beside = { .has_options = path != NULL, .seeds = find_file(target, "_seed_corpus.zip") };
    Error error;

    if (path && (input_read(path, &text, &error) < 0 ||
                 fuzzer_options_parse(text, path, &beside.options, &error) < 0))
        target_set_problem(target, "%s", error.message);
    beside.dictionary = xstrdup(beside.options.dictionary) ?: find_file(target, ".dict");
    return beside;
}

/* The file's options go after those of defaults: and before the target's own, since a sanitizer
 * takes the last value of each. */
static void add_sanitizer_options(Target *target, const TargetConfig *own, const char *assignment) {
    AUTO_FREE char *name = xstrndup(assignment, strcspn(assignment, "="));
    const char *options = assignment + strlen(name) + 1;
    const char *present = env_get(&target->settings.env, name);
    const bool is_own = own && env_get(&own->settings.env, name);

    if (!present) {
        env_put(&target->settings.env, assignment);
        return;
    }
    AUTO_FREE char *joined =
        is_own ? xasprintf("%s:%s", options, present) : xasprintf("%s:%s", present, options);
    env_set(&target->settings.env, name, joined);
}

static bool has_dictionary(const Strv *arguments) {
    STRV_FOREACH (argument, arguments)
        if (startswith(argument, "-dict="))
            return true;
    return false;
}

static void add_options(Target *target, const TargetConfig *own, const FuzzerOptions *options) {
    STRV_FOREACH (assignment, &options->sanitizers)
        add_sanitizer_options(target, own, assignment);
    if (engine_traits(target->engine)->is_in_program)
        target_insert_flags(target, &options->flags);
}

static void add_dictionary(Target *target, const char *path) {
    const EngineTraits *engine = engine_traits(target->engine);
    AUTO_FREE char *flag = xasprintf("-dict=%s", path);

    if (engine->is_in_program)
        target_insert_flags(target, &(Strv){ (char *[]){ flag, NULL }, 1 });
    else if (engine->dictionary_option)
        strv_add_all(&target->engine_args, engine->dictionary_option, path);
}

static void add_seeds(Target *target, const char *path) {
    if (path && !strv_contains(&target->seeds, path))
        strv_add(&target->seeds, path);
}

static void add_companion(Target *target, Strv *warnings) {
    const char *option = engine_traits(target->engine)->companion_option;
    AUTO_FREE char *path = option ? find_file(target, COMPANION_SUFFIX) : NULL;
    if (!path)
        return;

    STRV_FOREACH (argument, &target->engine_args)
        if (startswith(argument, option))
            return;
    AUTO_FREE char *quoted = text_shell_quote(path);
    if (access(path, X_OK) == 0)
        strv_add_all(&target->engine_args, option, path);
    else
        strv_addf(warnings, "%s cannot be executed, and is not used; run: chmod a+rx %s", path, quoted);
}

void beside_add_files(Target *target, const TargetConfig *own, const Strv *command, Strv *warnings) {
    CLEANUP(beside_done) Beside beside = beside_read(target);

    strv_extend(warnings, &beside.options.warnings);
    STRV_FOREACH (assignment, &beside.options.env)
        target_put_variable(target, own, assignment);
    if (beside.dictionary && !has_dictionary(command)) {
        target_require_readable(target, beside.options.dictionary_place ?: target->origin, "dict",
                                beside.dictionary);
        add_dictionary(target, beside.dictionary);
    }
    add_options(target, own, &beside.options);
    add_seeds(target, beside.seeds);
    add_companion(target, warnings);
}

/* The section [env] is not lent: it may name the libraries of the build that it lies in. */
void beside_share_files(Target *variants, size_t count, const TargetConfig *own) {
    Beside found[VARIANTS_MAX] = { 0 };
    const FuzzerOptions *options = NULL;
    const char *dictionary = NULL, *seeds = NULL;

    for (size_t i = 0; i < count; i++) {
        if (variants[i].problem)
            continue;
        found[i] = beside_read(&variants[i]);
        if (!options && found[i].has_options)
            options = &found[i].options;
        if (!dictionary && found[i].dictionary && access(found[i].dictionary, R_OK) == 0)
            dictionary = found[i].dictionary;
        seeds = seeds ?: found[i].seeds;
    }
    for (size_t i = 0; i < count; i++) {
        if (variants[i].problem)
            continue;
        AUTO_FREE char *present = dictionary_names(&variants[i]);
        if (dictionary && !present)
            add_dictionary(&variants[i], dictionary);
        if (options && !found[i].has_options)
            add_options(&variants[i], own, options);
        if (!found[i].seeds)
            add_seeds(&variants[i], seeds);
    }
    for (size_t i = 0; i < count; i++)
        beside_done(&found[i]);
}
