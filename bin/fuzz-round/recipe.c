#include "recipe.h"

#include <strings.h>

#include "base/input.h"
#include "base/path.h"
#include "base/target-name.h"
#include "base/text.h"
#include "base/words.h"
#include "config/keys.h"
#include "config/variants.h"
#include "round/ref.h"
#include "yaml/parse.h"

/* Settings are read in this order, and the later ones win: these, the preset, the round file, and the
 * target's entry in it. */
static const char builtin_yaml[] =
    "{ref: HEAD, directory: ., matrix: targets.json, engine: libfuzzer, minimise: 1m}";

static const char lodestar_preset_yaml[] =
    "repository: https://github.com/ChainSafe/lodestar-z\n"
    "ref: main\n"
    "directory: test/fuzz\n"
    "metadata: zig build fuzz-metadata\n"
    "matrix: zig-out/share/lodestar-z-fuzz/targets.json\n"
    "build:\n"
    "  - [zig, build, -Doptimize=ReleaseSafe, -Dfuzz-target=$TARGET]\n"
    "  - [zig, build, replay-corpus, -Doptimize=ReleaseSafe, -Dfuzz-target=$TARGET]\n"
    "engine: aflpp\n"
    "fuzzer: zig-out/bin/fuzz-$TARGET\n"
    "replayer: zig-out/bin/repro-$TARGET\n"
    "seeds: corpus/$TARGET-cmin\n";

static int read_texts(const char *key, const Node *value, void *field, Error *error) {
    strv_done(field);
    return key_read_texts(key, value, field, error);
}

/* Unlike key_read_command(), this leaves a relative program alone: it lies in a checkout. */
static int read_command(const char *key, const Node *value, void *field, Error *error) {
    Strv *command = field;
    const char *rest;

    strv_done(command);
    const int r = key_read_command(key, value, command, error);
    if (r < 0)
        return r;
    strv_done(command);
    return value->type == NODE_TEXT ? words_split(value->text, command, &rest)
                                    : node_texts(value, key, command, error);
}

/* One command, or a list of lists. */
static int read_commands(const char *key, const Node *value, void *field, Error *error) {
    const bool several =
        value->type == NODE_LIST && value->count > 0 && value->entries[0].value->type == NODE_LIST;
    Commands *commands = field;
    int r = 0;

    commands_done(commands);
    commands->count = several ? value->count : 1;
    commands->items = xcalloc(commands->count, sizeof *commands->items);
    for (size_t i = 0; r == 0 && i < commands->count; i++)
        r = read_command(key, several ? value->entries[i].value : value, &commands->items[i], error);
    return r;
}

static int read_project(const char *key, const Node *value, void *field, Error *error) {
    const int r = key_read_text(key, value, field, error);
    if (r == 0 && !target_name_is_valid(value->text))
        return node_error(value, error, "%s cannot be '%s'; use " TARGET_NAME_FORM, key, value->text);
    return r;
}

/* As in git, a colon before the first slash marks an address. Anything else is a local path. */
static int read_repository(const char *key, const Node *value, void *field, Error *error) {
    const bool is_address = value->text[strcspn(value->text, ":/")] == ':';
    return (is_address ? key_read_text : key_read_path)(key, value, field, error);
}

static int read_ref(const char *key, const Node *value, void *field, Error *error) {
    const int r = key_read_text(key, value, field, error);
    if (r == 0 && !ref_is_valid(value->text))
        return node_error(value, error, "%s cannot be '%s'; write " REF_FORM, key, value->text);
    return r;
}

static int read_directory(const char *key, const Node *value, void *field, Error *error) {
    const int r = key_read_text(key, value, field, error);
    AUTO_FREE char *joined = path_join("/checkout", value->text);
    const char *below = value->text[0] == '/' ? NULL : path_below(joined, "/checkout");
    if (r < 0)
        return r;
    if (!below)
        return node_error(value, error, "%s leads out of the checkout; write it like test/fuzz", key);
    str_replace(field, xstrdup(below));
    return 0;
}

static int read_engine(const char *key, const Node *value, void *field, Error *error) {
    CLEANUP(strv_done) Strv known = { 0 };
    for (EngineKind kind = 0; kind < ENGINE_KIND_COUNT; kind++) {
        if (!engine_traits(kind)->runs_in_rounds)
            continue;
        if (strcasecmp(value->text, engine_name(kind)) == 0) {
            *(const EngineTraits **) field = engine_traits(kind);
            return 0;
        }
        strv_add(&known, engine_name(kind));
    }
    AUTO_FREE char *choices = strv_join(&known, " or ");
    return node_error(value, error, "%s cannot be '%s'; write %s", key, value->text, choices);
}

static int read_timeout(const char *key, const Node *value, void *field, Error *error) {
    return key_read_number(key, value, SETTING_DURATION, SECOND, "a time like 30m or 6h", field, error);
}

static int read_minimise(const char *key, const Node *value, void *field, Error *error) {
    return key_read_number(key, value, SETTING_DURATION, 0, "a time like 1m, or 0 for none", field, error);
}

/* An entry of a list of names, or of a map from names to their own keys. */
static int read_variant(const Entry *entry, RoundVariant *variant, Error *error) {
    static const Key variant_keys[] = {
        { "build", read_commands, offsetof(RoundVariant, build) },
        { "engine", read_engine, offsetof(RoundVariant, engine) },
        { "fuzzer", read_command, offsetof(RoundVariant, fuzzer) },
        { "replayer", read_command, offsetof(RoundVariant, replayer) },
        { "engine-args", read_texts, offsetof(RoundVariant, engine_args) },
        { "env", key_read_env, offsetof(RoundVariant, settings) },
        { 0 },
    };

    variant->settings = settings_empty();
    const int r =
        config_read_variant_name("a variant's name", entry->key ?: entry->value, &variant->name, error);
    if (r < 0 || !entry->key || !node_is_given(entry->value))
        return r;
    return keys_read("a variant", entry->value, variant_keys, variant, NULL, error);
}

static int read_variants(const char *key, const Node *value, void *field, Error *error) {
    RoundVariantList *list = field;

    if (value->type != NODE_MAP && value->type != NODE_LIST)
        return node_error(value, error, "%s must be a list or a map; write it like [address, none]", key);
    if (value->count > VARIANTS_MAX)
        return node_error(value, error, "there are %zu variants; keep at most %d", value->count,
                          VARIANTS_MAX);
    round_variant_list_done(list);
    list->items = xcalloc(value->count + 1, sizeof *list->items);
    NODE_FOREACH (entry, value) {
        RoundVariant *variant = &list->items[list->count++];
        const int r = read_variant(entry, variant, error);
        if (r < 0)
            return r;
        for (const RoundVariant *earlier = list->items; earlier < variant; earlier++)
            if (strcasecmp(earlier->name, variant->name) == 0)
                return node_error(entry->key ?: entry->value, error,
                                  "the variant '%s' is given twice; rename one", variant->name);
    }
    return 0;
}

/* For the keys that recipe_parse() reads by itself. */
static int read_nothing(const char *key, const Node *value, void *field, Error *error) {
    (void) key, (void) value, (void) field, (void) error;
    return 0;
}

/* clang-format off */
#define TARGET_KEYS                                                        \
    { "build", read_commands, offsetof(Recipe, common.build) },            \
    { "build-timeout", read_timeout, offsetof(Recipe, build_timeout) },    \
    { "engine", read_engine, offsetof(Recipe, common.engine) },            \
    { "fuzzer", read_command, offsetof(Recipe, common.fuzzer) },           \
    { "replayer", read_command, offsetof(Recipe, common.replayer) },       \
    { "engine-args", read_texts, offsetof(Recipe, common.engine_args) },   \
    { "variants", read_variants, offsetof(Recipe, variants) },             \
    { "seeds", read_texts, offsetof(Recipe, seeds) },                      \
    { "engine-path", key_read_path, offsetof(Recipe, engine_path) },       \
    { "minimise", read_minimise, offsetof(Recipe, minimise_time) },        \
    { 0 }
/* clang-format on */

static const Key target_keys[] = { TARGET_KEYS };

static const Key project_keys[] = {
    { "preset", read_nothing, 0 },
    { "targets", read_nothing, 0 },
    { "project", read_project, offsetof(Recipe, project) },
    { "repository", read_repository, offsetof(Recipe, repository) },
    { "ref", read_ref, offsetof(Recipe, ref) },
    { "directory", read_directory, offsetof(Recipe, directory) },
    { "metadata", read_commands, offsetof(Recipe, metadata) },
    { "matrix", key_read_text, offsetof(Recipe, matrix) },
    TARGET_KEYS,
};

static const Node *find_given(const Node *map, const char *key) {
    NODE_FOREACH (entry, map)
        if (entry->key && strcasecmp(entry->key->text, key) == 0 && node_is_given(entry->value))
            return entry->value;
    return NULL;
}

static int parse_one(NodePool *pool, const char *text, const char *path, const Node **ret_root,
                     Error *error) {
    const Node *documents;
    const int r = node_parse(pool, text, path, &documents, error);
    if (r < 0)
        return r;
    if (documents->count != 1)
        return error_set(error, -EINVAL, "%s: a round file is one YAML document; see fuzz-round(1)", path);
    *ret_root = documents->entries[0].value;
    return 0;
}

static int read_layer(const Node *root, Recipe *recipe, Error *error) {
    return keys_read("the round file", root, project_keys, recipe, &recipe->settings, error);
}

static int read_builtin(NodePool *pool, const char *text, const char *path, Recipe *recipe, Error *error) {
    const Node *root;
    const int r = parse_one(pool, text, path, &root, error);
    return r < 0 ? r : read_layer(root, recipe, error);
}

static int read_targets(const Node *targets, const char *target, Recipe *recipe, Error *error) {
    int r = node_expect(targets, NODE_MAP, "targets", error);
    for (size_t i = 0; r == 0 && i < targets->count; i++) {
        const Entry *entry = &targets->entries[i];
        CLEANUP(recipe_done) Recipe other = { .settings = settings_empty() };
        Recipe *into = target && streq(target, entry->key->text) ? recipe : &other;

        strv_add(&recipe->named_targets, entry->key->text);
        if (node_is_given(entry->value))
            r = keys_read(entry->key->text, entry->value, target_keys, into, &into->settings, error);
    }
    return r;
}

static char *project_of(const char *repository) {
    AUTO_FREE char *whole = path_join("/", repository);
    const char *base = path_basename(whole);
    const char *name = strrchr(base, ':') ? strrchr(base, ':') + 1 : base;
    AUTO_FREE char *stem = xstrndup(name, strlen(name) - (endswith(name, ".git") ? strlen(".git") : 0));
    return target_name_from(stem);
}

static int check_variant(const Node *root, const RoundVariantList *list, const RoundVariant *variant,
                         const char *target, Error *error) {
    AUTO_FREE char *subject =
        variant->name ? xasprintf("the variant %s of %s", variant->name, target) : xstrdup(target);

    if (variant->fuzzer.count == 0)
        return node_error(root, error, "it names no fuzzer for %s; add one like fuzzer: out/fuzz-$TARGET",
                          subject);
    if (variant->engine->takes_replayer && variant->replayer.count == 0)
        return node_error(root, error,
                          "%s runs on AFL++; add a replayer: for it, a program that takes an input's file",
                          subject);
    for (const RoundVariant *earlier = list->items; earlier < variant; earlier++)
        if (strv_equal(&earlier->fuzzer, &variant->fuzzer) &&
            !commands_equal(&earlier->build, &variant->build))
            return node_error(root, error,
                              "%s would overwrite the fuzzer of %s; give each its own, like fuzzer: "
                              "out/$VARIANT/$TARGET",
                              subject, earlier->name);
    return 0;
}

static int complete_variants(const Node *root, Recipe *recipe, const char *target, Error *error) {
    RoundVariantList *list = &recipe->variants;
    int r = 0;

    if (list->count == 0) {
        round_variant_list_done(list);
        *list = (RoundVariantList){ xcalloc(1, sizeof *list->items), 1 };
    }
    LIST_FOREACH (variant, list) {
        round_variant_complete(variant, &recipe->common, target);
        r = r ?: check_variant(root, list, variant, target, error);
    }
    const char *pinned = recipe->settings.variant;
    if (r == 0 && pinned && !streq_or_null(round_variant_find(list, pinned)->name, pinned))
        return node_error(root, error,
                          "%s has no variant '%s'; list it under variants:, or remove variant:", target,
                          pinned);
    return r;
}

int recipe_parse(const char *text, const char *path, const char *target, Recipe *ret_recipe, Error *error) {
    CLEANUP(node_pool_done) NodePool pool = { 0 };
    CLEANUP(recipe_done) Recipe recipe = { .settings = settings_empty() };
    const Node *root;

    int r = parse_one(&pool, text, path, &root, error);
    if (r < 0)
        return r;
    const Node *preset = find_given(root, "preset"), *targets = find_given(root, "targets");
    if (preset && strcasecmp(preset->text, "lodestar") != 0)
        return node_error(preset, error, "there is no preset '%s'; write lodestar, or remove it",
                          preset->text);

    r = read_builtin(&pool, builtin_yaml, path, &recipe, error);
    if (r == 0 && preset)
        r = read_builtin(&pool, lodestar_preset_yaml, path, &recipe, error);
    r = r ?: read_layer(root, &recipe, error);
    if (r == 0 && targets)
        r = read_targets(targets, target, &recipe, error);
    if (r < 0)
        return r;
    if (!recipe.repository)
        return node_error(root, error, "it names no repository; add repository: with an address or a path");
    r = target ? complete_variants(root, &recipe, target, error) : 0;
    if (r < 0)
        return r;
    if (!recipe.project)
        recipe.project = project_of(recipe.repository);

    *ret_recipe = recipe;
    recipe = (Recipe){ 0 };
    return 0;
}

int recipe_read(const char *path, const char *target, Recipe *ret_recipe, Error *error) {
    AUTO_FREE char *absolute = path_absolute(path);
    AUTO_FREE char *text = NULL;
    return input_read(absolute, &text, error) ?: recipe_parse(text, absolute, target, ret_recipe, error);
}

static const char *short_ref(const char *ref) {
    return startswith(ref, "refs/heads/") ?: ref;
}

bool recipe_is_canonical(const Recipe *recipe, const char *ref) {
    return streq(short_ref(ref), short_ref(recipe->ref));
}

void recipe_done(Recipe *recipe) {
    free(recipe->project);
    free(recipe->repository);
    free(recipe->ref);
    free(recipe->directory);
    commands_done(&recipe->metadata);
    free(recipe->matrix);
    strv_done(&recipe->named_targets);
    round_variant_done(&recipe->common);
    round_variant_list_done(&recipe->variants);
    strv_done(&recipe->seeds);
    free(recipe->engine_path);
    settings_done(&recipe->settings);
    *recipe = (Recipe){ 0 };
}
