#include "config/config.h"

#include <strings.h>

#include "base/input.h"
#include "base/path.h"
#include "base/text.h"
#include "config/entries.h"
#include "policy/lever.h"
#include "yaml/parse.h"

#ifndef SYSCONFDIR
#define SYSCONFDIR "/etc"
#endif

#define SYSTEM_FILE SYSCONFDIR "/fuzzpipe/fuzzpipe.yaml"
#define SYSTEM_STATE "/var/lib/fuzzpipe"
#define SYSTEM_TEXTFILE "/var/lib/prometheus/node-exporter"

static int read_defaults(const char *key, const Node *value, void *field, Error *error) {
    static const Key defaults_keys[] = {
        { "engine-path", key_read_path, offsetof(Config, engine_path) },
        { "differential", config_read_dialect, offsetof(Config, dialect) },
        { 0 },
    };
    NODE_FOREACH (entry, value)
        if (entry->key && config_is_target_key(entry->key->text) &&
            !keys_have(defaults_keys, entry->key->text))
            return node_error(
                entry->key, error,
                "unknown key '%s' in defaults; it belongs under a target, in targets:", entry->key->text);
    return keys_read(key, value, defaults_keys, field, &((Config *) field)->defaults, error);
}

static int read_reserve(const char *key, const Node *value, void *field, Error *error) {
    return key_read_number(key, value, SETTING_SIZE, 0, "a size like 1G, or 0 for none", field, error);
}

static int read_log(const char *key, const Node *value, void *field, Error *error) {
    return key_read_number(key, value, SETTING_SIZE, KIB, "a size from 1K, like 16M", field, error);
}

/* Elsewhere 0 means "never". Here it could as well mean "at once", so it is refused. */
static int read_keep(const char *key, const Node *value, void *field, Error *error) {
    return key_read_number(key, value, SETTING_DURATION, MSEC, "a time above zero, like 30d", field, error);
}

static int read_duplicates(const char *key, const Node *value, void *field, Error *error) {
    return key_read_number(key, value, SETTING_COUNT, 0, "a whole number, like 10", field, error);
}

static int read_disk(const char *key, const Node *value, void *field, Error *error) {
    static const Key disk_keys[] = {
        { "reserve", read_reserve, offsetof(Config, disk_reserve) },
        { "log", read_log, offsetof(Config, disk_log) },
        { "keep", read_keep, offsetof(Config, disk_keep) },
        { "duplicates", read_duplicates, offsetof(Config, disk_duplicates) },
        { 0 },
    };
    return keys_read(key, value, disk_keys, field, NULL, error);
}

static int read_cores(const char *key, const Node *value, void *field, Error *error) {
    return key_read_number(key, value, SETTING_CPUS, 10, "a number of cores from 0.01, like 8 or 0.5", field,
                           error);
}

static int read_helpers(const char *key, const Node *value, void *field, Error *error) {
    *(int64_t *) field = 0;
    return value->text && streq(value->text, "0") ? 0 : read_cores(key, value, field, error);
}

static int read_budget_memory(const char *key, const Node *value, void *field, Error *error) {
    Config *config = field;
    if (endswith(value->text, "%")) {
        AUTO_FREE char *number = xstrndup(value->text, strlen(value->text) - 1);
        if (parse_integer(input_trim(number), 1, 100, &config->budget_memory_percent) == 0)
            return 0;
    }
    return key_read_number(key, value, SETTING_SIZE, MIB,
                           "a size from 1M, like 16G, or a whole percentage from 1% to 100%",
                           &config->budget_memory, error);
}

const char *const policy_names[POLICY_COUNT] = { [POLICY_EQUAL] = "equal", [POLICY_YIELD] = "yield" };

static int read_policy(const char *key, const Node *value, void *field, Error *error) {
    const int r = node_expect(value, NODE_TEXT, key, error);
    if (r < 0)
        return r;
    for (Policy policy = 0; policy < POLICY_COUNT; policy++)
        if (strcasecmp(value->text, policy_names[policy]) == 0) {
            *(Policy *) field = policy;
            return 0;
        }
    return node_error(value, error, "there is no policy '%s'; write yield or equal", value->text);
}

static int read_levers(const char *key, const Node *value, void *field, Error *error) {
    CLEANUP(strv_done) Strv names = { 0 }, known = { 0 };
    unsigned *levers = field;

    const int r = node_texts(value, key, &names, error);
    if (r < 0)
        return r;
    strv_add_array(&known, lever_names);
    AUTO_FREE char *choices = strv_join(&known, ", ");
    *levers = 0;
    STRV_FOREACH (name, &names) {
        Lever lever = 0;
        while (lever < LEVER_COUNT && strcasecmp(name, lever_names[lever]) != 0)
            lever++;
        if (lever == LEVER_COUNT)
            return node_error(value, error, "there is no lever '%s'; list some of %s, or write [] for none",
                              name, choices);
        *levers |= LEVER_BIT(lever);
    }
    return 0;
}

static int read_budget(const char *key, const Node *value, void *field, Error *error) {
    static const Key budget_keys[] = {
        { "cpus", read_cores, offsetof(Config, budget_millicores) },
        { "memory", read_budget_memory, 0 },
        { "helpers", read_helpers, offsetof(Config, budget_helper_millicores) },
        { "policy", read_policy, offsetof(Config, budget_policy) },
        { "levers", read_levers, offsetof(Config, budget_levers) },
        { 0 },
    };
    return keys_read(key, value, budget_keys, field, NULL, error);
}

static const Key config_keys[] = {
    { "sources", config_read_sources, 0 },
    { "targets", config_read_targets, 0 },
    { "defaults", read_defaults, 0 },
    { "budget", read_budget, 0 },
    { "schedules", config_read_schedules, 0 },
    { "notify", config_read_receivers, 0 },
    { "disk", read_disk, 0 },
    { "state", key_read_path, offsetof(Config, state) },
    { "textfile", key_read_path, offsetof(Config, textfile) },
    { "docker", key_read_command, offsetof(Config, docker) },
    { 0 },
};

/* name in one of the XDG base directories, whose variable counts only if it is an absolute path. */
static char *user_path(const char *variable, const char *fallback, const char *name) {
    const char *given = getenv(variable);
    AUTO_FREE char *dir = input_path("/", given && given[0] == '/' ? given : fallback);
    return path_join(dir, name);
}

static void fill_defaults(Config *config) {
    const bool system = config->scope == SCOPE_SYSTEM;
    if (!config->state)
        config->state =
            system ? xstrdup(SYSTEM_STATE) : user_path("XDG_STATE_HOME", "~/.local/state", "fuzzpipe");
    config->textfile_given = config->textfile != NULL;
    if (!config->textfile)
        config->textfile = system ? xstrdup(SYSTEM_TEXTFILE) : path_join(config->state, "textfile");
    if (config->docker.count == 0)
        strv_add(&config->docker, "docker");
}

int config_parse(const char *text, const char *path, Scope scope, Config *ret_config, Error *error) {
    CLEANUP(node_pool_done) NodePool pool = { 0 };
    CLEANUP(config_done) Config config = {
        .scope = scope,
        .path = xstrdup(path),
        .disk_reserve = GIB,
        .disk_log = 16 * MIB,
        .disk_duplicates = 10,
        .disk_keep = 30 * DAY,
        .budget_millicores = ABSENT,
        .budget_memory = ABSENT,
        .budget_memory_percent = ABSENT,
        .budget_helper_millicores = ABSENT,
        .budget_levers = LEVERS_ALL,
        .defaults = settings_empty(),
    };
    const Node *documents;

    int r = node_parse(&pool, text, path, &documents, error);
    if (r < 0)
        return r;
    if (documents->count > 1)
        return node_error(documents->entries[1].value, error,
                          "a second document starts here; remove the '---' before it");
    if (documents->count == 1)
        r = keys_read("the configuration", documents->entries[0].value, config_keys, &config, NULL, error);
    if (r < 0)
        return r;

    fill_defaults(&config);
    *ret_config = config;
    config = (Config){ 0 };
    return 0;
}

Scope scope_choose(bool is_root, bool user_has_file, bool system_has_file) {
    return is_root || (system_has_file && !user_has_file) ? SCOPE_SYSTEM : SCOPE_USER;
}

char *config_usual_path(Scope scope) {
    return scope == SCOPE_SYSTEM ? path_absolute(SYSTEM_FILE)
                                 : user_path("XDG_CONFIG_HOME", "~/.config", "fuzzpipe/fuzzpipe.yaml");
}

bool config_has_units(const char *path, Scope scope) {
    AUTO_FREE char *usual = config_usual_path(scope);
    return streq(path, usual);
}

char *config_locate(const ConfigChoice *choice, Scope *ret_scope, bool *ret_named) {
    AUTO_FREE char *user_file = config_usual_path(SCOPE_USER);
    const char *variable = getenv("FUZZPIPE_CONFIG");
    const char *named = choice->path;
    if (!named && variable && variable[0] != '\0')
        named = variable;
    AUTO_FREE char *path = named ? path_absolute(named) : NULL;

    Scope scope = choice->scope;
    if (scope == SCOPE_AUTO && path)
        scope = scope_choose(geteuid() == 0, false, streq(path, SYSTEM_FILE));
    else if (scope == SCOPE_AUTO)
        scope = scope_choose(geteuid() == 0, access(user_file, F_OK) == 0, input_exists(SYSTEM_FILE));
    *ret_scope = scope;
    *ret_named = named != NULL;
    return path ? TAKE(path) : config_usual_path(scope);
}

int config_load(const ConfigChoice *choice, Config *ret_config, Error *error) {
    Scope scope;
    bool named;
    AUTO_FREE char *path = config_locate(choice, &scope, &named);
    AUTO_FREE char *text = NULL;
    if (named || input_exists(path)) {
        const int r = input_read(path, &text, error);
        if (r < 0)
            return r;
    }
    return config_parse(text ?: "", path, scope, ret_config, error);
}

bool config_same_directories(const Config *a, const Config *b) {
    return streq(a->state, b->state) && streq(a->textfile, b->textfile);
}

void config_done(Config *config) {
    free(config->path);
    free(config->state);
    free(config->textfile);
    strv_done(&config->docker);
    settings_done(&config->defaults);
    free(config->engine_path);
    strv_done(&config->dialect);
    config_entries_done(config);
    *config = (Config){ 0 };
}
