#include "config/entries.h"

#include <strings.h>

#include "base/path.h"
#include "base/pattern.h"
#include "base/target-name.h"
#include "base/text.h"
#include "config/variants.h"

/* A path on the daemon's host or in a container, which our own directories say nothing about. */
static int read_foreign_path(const char *key, const Node *value, void *field, Error *error) {
    const int r = node_expect(value, NODE_TEXT, key, error);
    if (r < 0)
        return r;
    if (value->text[0] != '/')
        return node_error(value, error, "%s cannot be '%s'; write an absolute path", key, value->text);
    str_replace(field, path_join("/", value->text));
    return 0;
}

static int read_kind(const char *key, const Node *value, void *field, Error *error) {
    SourceConfig *source = field;
    if (source->kind)
        return node_error(value, error, "this source has both %s and %s; start each source with its own '- '",
                          source->kind, key);
    source->kind = xstrdup(key);
    return key_read_path(key, value, &source->path, error);
}

static int read_host_path(const char *key, const Node *value, void *field, Error *error) {
    SourceConfig *source = field;
    if (value->type != NODE_MAP)
        return read_foreign_path(key, value, &source->host_dir, error);

    NODE_FOREACH (entry, value) {
        AUTO_FREE char *ours = NULL, *theirs = NULL;
        int r = key_read_path(key, entry->key, &ours, error);
        if (r == 0)
            r = read_foreign_path(key, entry->value, &theirs, error);
        if (r < 0)
            return r;
        strv_add_all(&source->host_paths, ours, theirs);
    }
    return 0;
}

int config_read_engine(const char *key, const Node *value, void *field, Error *error) {
    CLEANUP(strv_done) Strv known = { 0 };
    const int r = node_expect(value, NODE_TEXT, key, error);
    if (r < 0)
        return r;

    for (EngineKind kind = 0; kind < ENGINE_KIND_COUNT; kind++) {
        if (engine_traits(kind)->chosen_by_source)
            continue;
        if (strcasecmp(value->text, engine_name(kind)) == 0) {
            *(EngineKind *) field = kind;
            return 0;
        }
        strv_add(&known, engine_name(kind));
    }
    AUTO_FREE char *choices = strv_join(&known, ", ");
    return node_error(value, error, "there is no engine '%s'; write one of %s", value->text, choices);
}

static int read_engine(const char *key, const Node *value, void *field, Error *error) {
    TargetConfig *target = field;
    target->has_engine = true;
    return config_read_engine(key, value, &target->engine, error);
}

static int read_build_cpus(const char *key, const Node *value, void *field, Error *error) {
    return key_read_number(key, value, SETTING_CPUS, 10, "a number of cores, like 2 or 0.5", field, error);
}

static int read_span(const char *key, const Node *value, void *field, Error *error) {
    return key_read_number(key, value, SETTING_DURATION, SECOND, "a time from one second, like 90m", field,
                           error);
}

/* Each kind has its reader in the table of lib/target/list.c. */
static const Key source_keys[] = {
    { "compose", read_kind, 0 },
    { "directory", read_kind, 0 },
    { "lodestar", read_kind, 0 },
    { "cargo-fuzz", read_kind, 0 },
    { "go", read_kind, 0 },
    { "bitcoinfuzz", read_kind, 0 },
    { "variant", config_read_variant_name, offsetof(SourceConfig, variant) },
    { "include", key_read_texts, offsetof(SourceConfig, include) },
    { "exclude", key_read_texts, offsetof(SourceConfig, exclude) },
    { "profiles", key_read_texts, offsetof(SourceConfig, profiles) },
    { "tags", key_read_texts, offsetof(SourceConfig, tags) },
    { "host-path", read_host_path, 0 },
    { "update", key_read_words, offsetof(SourceConfig, update) },
    { "build", key_read_words, offsetof(SourceConfig, build) },
    { "checkout", key_read_path, offsetof(SourceConfig, checkout) },
    { "build-cpus", read_build_cpus, offsetof(SourceConfig, build_millicores) },
    { "build-timeout", read_span, offsetof(SourceConfig, build_timeout) },
    { "rebuild-after", read_span, offsetof(SourceConfig, rebuild_after) },
    { "bisect", key_read_switch, offsetof(SourceConfig, bisect) },
    { "bisect-files", key_read_texts, offsetof(SourceConfig, bisect_files) },
    { 0 },
};

static int read_pattern(const char *key, const Node *value, void *field, Error *error) {
    const int r = key_read_text(key, value, field, error);
    if (r == 0 && pattern_check(value->text, error) < 0)
        return node_error(value, error, "%s", error->message);
    return r;
}

static int read_max_len(const char *key, const Node *value, void *field, Error *error) {
    return key_read_number(key, value, SETTING_SIZE, 1, "a size from one byte, like 4096 or 1M", field,
                           error);
}

static const Key target_keys[] = {
    { "command", key_read_command, offsetof(TargetConfig, command) },
    { "variants", config_read_variants, 0 },
    { "engine", read_engine, 0 },
    { "seeds", key_read_paths, offsetof(TargetConfig, seeds) },
    { "corpus", key_read_path, offsetof(TargetConfig, corpus) },
    { "artifacts", key_read_text, offsetof(TargetConfig, artifacts) },
    { "directory", key_read_path, offsetof(TargetConfig, directory) },
    { "max-len", read_max_len, offsetof(TargetConfig, max_len) },
    { "replayer", key_read_command, offsetof(TargetConfig, replayer) },
    { "engine-args", key_read_texts, offsetof(TargetConfig, engine_args) },
    { "pattern", read_pattern, offsetof(TargetConfig, pattern) },
    { "differential", config_read_dialect, offsetof(TargetConfig, dialect) },
    { "engine-path", key_read_path, offsetof(TargetConfig, engine_path) },
    { 0 },
};

bool config_is_target_key(const char *name) {
    /* Not every target has the same variants, so that setting has no default. */
    return keys_have(target_keys, name) || strcasecmp(name, "variant") == 0;
}

static const Key schedule_keys[] = {
    { "target", key_read_text, offsetof(Schedule, target) },
    { "when", key_read_text, offsetof(Schedule, when) },
    { "update", key_read_switch, offsetof(Schedule, update) },
    { 0 },
};

static int check_name(const Node *place, const char *name, Error *error) {
    if (!target_name_is_valid(name))
        return node_error(place, error, "a target cannot be called '%s'; use " TARGET_NAME_FORM, name);
    return 0;
}

bool source_can_build(const SourceConfig *source) {
    return source->build.count > 0 ||
           !(streq(source->kind, "directory") || streq(source->kind, "bitcoinfuzz"));
}

static int read_source(const Node *node, SourceConfig *source, Error *error) {
    source->origin = node_place(node);
    const int r = keys_read("a source", node, source_keys, source, NULL, error);
    if (r < 0)
        return r;

    if (!source->kind)
        return node_error(node, error, "this source has no path; add 'compose: FILE' or 'directory: DIR'");
    const bool has_host_path = source->host_dir || source->host_paths.count > 0;
    if (!streq(source->kind, "compose") && (has_host_path || source->profiles.count > 0))
        return node_error(node, error, "only a compose source takes %s; remove it",
                          has_host_path ? "host-path" : "profiles");
    if (!streq(source->kind, "go") && source->tags.count > 0)
        return node_error(node, error, "only a go source takes tags; remove it");
    if (source->variant && streq(source->kind, "compose"))
        return node_error(node, error,
                          "a compose source takes no variant, since each service keeps a corpus of its own; "
                          "remove it");
    if (source->variant && streq(source->kind, "go"))
        return node_error(node, error,
                          "a go source takes no variant, since Go makes one kind of build, and no other "
                          "engine reads its inputs; remove it");
    if (source->rebuild_after > 0 && !source_can_build(source))
        return node_error(node, error, "rebuild-after has no command to run; add build:, or remove it");
    if (source->bisect && !source_can_build(source))
        return node_error(node, error, "bisect has no command to build with; add build:, or remove it");
    STRV_FOREACH (tag, &source->tags)
        if (strpbrk(tag, ", "))
            return node_error(node, error, "a tag cannot be '%s'; write several like [one, two]", tag);
    return 0;
}

static size_t count_variant_names(const Config *config) {
    CLEANUP(strv_done) Strv names = { 0 };
    for (size_t i = 0; i < config->source_count; i++)
        if (config->sources[i].variant && !strv_contains(&names, config->sources[i].variant))
            strv_add(&names, config->sources[i].variant);
    return names.count;
}

int config_read_sources(const char *key, const Node *value, void *field, Error *error) {
    Config *config = field;
    int r = node_expect(value, NODE_LIST, key, error);
    config->sources = xcalloc(value->count + 1, sizeof(SourceConfig));
    for (size_t i = 0; r == 0 && i < value->count; i++)
        r = read_source(value->entries[i].value, &config->sources[config->source_count++], error);
    if (r == 0 && count_variant_names(config) > VARIANTS_MAX)
        return node_error(value, error, "the sources name %zu variants; keep at most %d",
                          count_variant_names(config), VARIANTS_MAX);
    return r;
}

static int read_target(const Entry *entry, TargetConfig *target, Error *error) {
    target->origin = node_place(entry->key);
    target->name = xstrdup(entry->key->text);
    target->settings = settings_empty();
    target->max_len = ABSENT;

    int r = check_name(entry->key, target->name, error);
    if (r < 0 || entry->value->type == NODE_NULL)
        return r;
    r = keys_read("a target", entry->value, target_keys, target, &target->settings, error);
    if (r == 0 && target->command.count > 0 && target->variant_count > 0)
        return node_error(entry->key, error,
                          "'%s' has both command and variants; make that command one of the variants",
                          target->name);
    return r;
}

int config_read_targets(const char *key, const Node *value, void *field, Error *error) {
    Config *config = field;
    int r = node_expect(value, NODE_MAP, key, error);
    config->targets = xcalloc(value->count + 1, sizeof(TargetConfig));
    for (size_t i = 0; r == 0 && i < value->count; i++)
        r = read_target(&value->entries[i], &config->targets[config->target_count++], error);
    return r;
}

static bool is_empty(const Settings *settings) {
    for (const Setting *setting = setting_table; setting->key; setting++)
        if (settings_get(settings, setting) != ABSENT)
            return false;
    return settings->env.count == 0 && !settings->variant;
}

static int read_schedule(const Node *node, Schedule *schedule, Error *error) {
    schedule->origin = node_place(node);
    schedule->settings = settings_empty();
    const int r = keys_read("a schedule", node, schedule_keys, schedule, &schedule->settings, error);
    if (r < 0)
        return r;

    if (!schedule->target && !schedule->update)
        return node_error(node, error, "this schedule has no target; add 'target: NAME', or 'update: true'");
    if (schedule->update && !is_empty(&schedule->settings))
        return node_error(node, error, "an update starts no campaign, so it takes only target: and when:");
    if (!schedule->when)
        return node_error(node, error, "this schedule has no time; add one like 'when: \"0 2 * * *\"'");
    return schedule->target ? check_name(node, schedule->target, error) : 0;
}

int config_read_schedules(const char *key, const Node *value, void *field, Error *error) {
    Config *config = field;
    int r = node_expect(value, NODE_LIST, key, error);
    config->schedules = xcalloc(value->count + 1, sizeof(Schedule));
    for (size_t i = 0; r == 0 && i < value->count; i++)
        r = read_schedule(value->entries[i].value, &config->schedules[config->schedule_count++], error);
    return r;
}

bool config_bisects(const Config *config) {
    for (size_t i = 0; i < config->source_count; i++)
        if (config->sources[i].bisect)
            return true;
    return false;
}

const char *config_pattern(const Config *config, const char *target) {
    const TargetConfig *own = config_target(config, target);
    return own ? own->pattern : NULL;
}

const TargetConfig *config_target(const Config *config, const char *name) {
    for (size_t i = 0; i < config->target_count; i++)
        if (streq(config->targets[i].name, name))
            return &config->targets[i];
    return NULL;
}

static void source_config_done(SourceConfig *source) {
    free(source->origin);
    free(source->kind);
    free(source->path);
    free(source->variant);
    strv_done(&source->include);
    strv_done(&source->exclude);
    strv_done(&source->profiles);
    strv_done(&source->tags);
    free(source->host_dir);
    strv_done(&source->host_paths);
    strv_done(&source->update);
    strv_done(&source->build);
    free(source->checkout);
    strv_done(&source->bisect_files);
}

static void target_config_done(TargetConfig *target) {
    free(target->origin);
    free(target->name);
    strv_done(&target->command);
    config_variants_done(target);
    strv_done(&target->seeds);
    free(target->corpus);
    free(target->artifacts);
    free(target->directory);
    strv_done(&target->replayer);
    strv_done(&target->engine_args);
    free(target->engine_path);
    free(target->pattern);
    strv_done(&target->dialect);
    settings_done(&target->settings);
}

static void schedule_done(Schedule *schedule) {
    free(schedule->target);
    free(schedule->when);
    free(schedule->origin);
    settings_done(&schedule->settings);
}

static void receiver_done(Receiver *receiver) {
    free(receiver->origin);
    strv_done(&receiver->command);
    free(receiver->url);
    free(receiver->token_file);
    strv_done(&receiver->labels);
}

void config_entries_done(Config *config) {
    for (size_t i = 0; i < config->receiver_count; i++)
        receiver_done(&config->receivers[i]);
    free(config->receivers);
    for (size_t i = 0; i < config->source_count; i++)
        source_config_done(&config->sources[i]);
    for (size_t i = 0; i < config->target_count; i++)
        target_config_done(&config->targets[i]);
    for (size_t i = 0; i < config->schedule_count; i++)
        schedule_done(&config->schedules[i]);
    free(config->schedules);
    free(config->sources);
    free(config->targets);
}
