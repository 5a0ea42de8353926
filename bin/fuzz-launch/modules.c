/* A differential fuzzer chooses its modules by keys, and its reports give names. A campaign may be started
 * with either, and only the fuzzer itself knows which belong together. */
#include <strings.h>

#include "base/text.h"
#include "config/options.h"
#include "differential/dialect.h"
#include "launch.h"
#include "process/child.h"

#define TIMEOUT (5 * MINUTE)

static void add_fuzz_exec(const Launch *launch, Strv *argv) {
    strv_take(argv, process_sibling("fuzz-exec"));
    cli_config_forward(&launch->choice, argv);
    strv_add(argv, launch->run.owner);
}

/* Whether the words are all keys. They usually are, and one run of the fuzzer shows it. */
static bool are_keys(const Launch *launch, const Strv *dialect, const Strv *words, const char *assignment) {
    CLEANUP(strv_done) Strv argv = { 0 }, keys = { 0 };
    const char *configured = dialect_get(dialect, DIALECT_MODULES);

    if (configured) {
        module_list_split(configured, &keys);
        return strv_contains_all(&keys, words);
    }
    add_fuzz_exec(launch, &argv);
    strv_add_all(&argv, "--env", assignment, "/dev/null");
    return child_capture(&argv, TIMEOUT, NULL, NULL) == 0;
}

/* Has an object with the key and the name for each module; none if the fuzzer does not tell. */
static json_t *list_modules(const Launch *launch, const Strv *dialect) {
    CLEANUP(strv_done) Strv argv = { 0 };
    CLEANUP(buffer_done) Buffer lines = { 0 };

    strv_take(&argv, process_sibling("fuzz-triage"));
    strv_add_all(&argv, "modules", "--json");
    dialect_forward(dialect, &argv);
    strv_add(&argv, "--");
    add_fuzz_exec(launch, &argv);
    return json_load_lines(child_capture(&argv, TIMEOUT, &lines, NULL) == 0 ? buffer_text(&lines) : "");
}

static const char *find_key(const json_t *modules, const char *word) {
    const char *found = NULL;

    for (size_t i = 0; i < json_array_size(modules); i++) {
        const char *key = json_get_text(json_array_get(modules, i), "key");
        if (streq(key, word))
            return key;
        if (strcasecmp(key, word) == 0 ||
            strcasecmp(json_get_text(json_array_get(modules, i), "module"), word) == 0)
            found = key;
    }
    return found;
}

static int refuse(Launch *launch, const json_t *modules, const char *word) {
    CLEANUP(strv_done) Strv valid = { 0 };

    for (size_t i = 0; i < json_array_size(modules); i++) {
        const json_t *module = json_array_get(modules, i);
        const char *key = json_get_text(module, "key"), *name = json_get_text(module, "module");
        const char *remark = json_get_text(module, "failure") ? ", which fails when run alone" : "";
        strv_take(&valid,
                  streq(key, name) ? xasprintf("%s%s", key, remark) : xasprintf("%s (%s)", name, key));
    }
    AUTO_FREE char *list = strv_join(&valid, ", ");
    return error_set(&launch->error, -EINVAL, "%s has no module '%s'; choose among %s", launch->target_name,
                     word, list);
}

static int translate(Launch *launch, const Strv *dialect, const Strv *words, char **list) {
    AUTO_JSON json_t *modules = list_modules(launch, dialect);
    CLEANUP(strv_done) Strv keys = { 0 };

    if (json_array_size(modules) == 0)
        return 0;
    STRV_FOREACH (word, words) {
        const char *key = find_key(modules, word);
        if (!key)
            return refuse(launch, modules, word);
        if (!strv_contains(&keys, key))
            strv_add(&keys, key);
    }
    str_replace(list, strv_join(&keys, ","));
    return 0;
}

int modules_settle(Launch *launch) {
    CLEANUP(settings_done) Settings overrides = campaign_overrides(&launch->campaign);
    CLEANUP(strv_done) Strv words = { 0 };
    const Strv *dialect = config_dialect(&launch->config, launch->target_name);
    const char *variable = dialect_get(dialect, DIALECT_VARIABLE);
    /* --modules does not know the target, and so always sets the usual variable. */
    AUTO_FREE char *list = xstrdup(env_get(&overrides.env, DIALECT_USUAL_VARIABLE));

    module_list_split(list, &words);
    if (words.count == 0)
        return false;
    AUTO_FREE char *assignment = xasprintf("%s=%s", variable, list);
    int r = are_keys(launch, dialect, &words, assignment) ? 0 : translate(launch, dialect, &words, &list);
    if (r < 0 || streq(list, env_get(&overrides.env, variable) ?: ""))
        return r;

    env_set(&overrides.env, DIALECT_USUAL_VARIABLE, list);
    env_set(&overrides.env, variable, list);
    r = launch_db(launch, campaign_set_overrides(launch->db, launch->campaign.id, &overrides));
    if (r == 0)
        r = launch_refresh(launch);
    return r < 0 ? r : true;
}

void modules_expect(const Launch *launch, Transcript *transcript) {
    const Strv *dialect = config_dialect(&launch->config, launch->target_name);
    const char *configured = dialect_get(dialect, DIALECT_MODULES);

    transcript_init(transcript, dialect);
    if (!configured || dialect_get(dialect, DIALECT_LOADED))
        return;
    module_list_split(target_chosen_modules(&launch->config, &launch->target) ?: configured,
                      &transcript->loaded);
    transcript->tells_loaded = true;
}
