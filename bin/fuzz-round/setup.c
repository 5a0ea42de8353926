/* The fuzzpipe.yaml under which a job's campaign runs. It is written as JSON, which is YAML too. */
#include <inttypes.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "corpus/inputs.h"
#include "job.h"
#include "policy/lever.h"
#include "process/spawn.h"
#include "target/variant.h"

static char *format_setting(SettingKind kind, int64_t value) {
    if (kind == SETTING_DURATION)
        return xasprintf("%" PRId64 "ms", value / MSEC);
    if (kind == SETTING_CPUS)
        return xasprintf("%.10g", (double) value / 1000);
    return xasprintf("%" PRId64, value);
}

static void put_setting(json_t *map, const char *key, SettingKind kind, int64_t value) {
    if (value == ABSENT)
        return;
    AUTO_FREE char *text = format_setting(kind, value);
    json_put_text(map, key, text);
}

static json_t *settings_to_map(const Settings *settings) {
    json_t *map = json_object();
    for (const Setting *setting = setting_table; setting->key; setting++)
        put_setting(map, setting->key, setting->kind, settings_get(settings, setting));
    json_put_text(map, "variant", settings->variant);
    json_put_env(map, "env", &settings->env);
    return map;
}

static void put_policy(json_t *budget, const Config *host) {
    CLEANUP(strv_done) Strv levers = { 0 };

    for (Lever lever = 0; lever < LEVER_COUNT; lever++)
        if (host->budget_levers & LEVER_BIT(lever))
            strv_add(&levers, lever_names[lever]);
    json_put_text(budget, "policy", policy_names[host->budget_policy]);
    json_put_strv(budget, "levers", &levers);
}

static json_t *host_to_map(const Config *host) {
    json_t *budget = json_object(), *disk = json_object(), *defaults = settings_to_map(&host->defaults);
    json_t *map = must_have(json_pack("{sososo}", "budget", budget, "disk", disk, "defaults", defaults));
    AUTO_FREE char *percent = xasprintf("%" PRId64 "%%", host->budget_memory_percent);

    json_put_text(map, "state", host->state);
    json_put_text(map, "textfile", host->textfile_given ? host->textfile : NULL);
    json_put_strv(map, "docker", &host->docker);
    json_put_text(defaults, "engine-path", host->engine_path);
    put_setting(budget, "cpus", SETTING_CPUS, host->budget_millicores);
    put_setting(budget, "helpers", SETTING_CPUS, host->budget_helper_millicores);
    put_setting(budget, "memory", SETTING_SIZE, host->budget_memory);
    json_put_text(budget, "memory", host->budget_memory_percent != ABSENT ? percent : NULL);
    put_policy(budget, host);
    put_setting(disk, "reserve", SETTING_SIZE, host->disk_reserve);
    put_setting(disk, "log", SETTING_SIZE, host->disk_log);
    put_setting(disk, "keep", SETTING_DURATION, host->disk_keep);
    put_setting(disk, "duplicates", SETTING_COUNT, host->disk_duplicates);
    return map;
}

/* If the program is in the checkout, base is put before its path. */
static Strv place_command(const RoundJob *job, const Strv *words, const char *base) {
    Strv command = { 0 };

    strv_extend(&command, words);
    if (command.count == 0 || command.items[0][0] == '/')
        return command;
    const char *program = command.items[0];
    AUTO_FREE char *local = path_join(job->inside, program);
    if (base && (strchr(program, '/') || access(local, F_OK) == 0))
        str_replace(&command.items[0], xasprintf("%s/%s", base, program));
    return command;
}

static void put_command(json_t *map, const char *key, const RoundJob *job, const Strv *words,
                        const char *base) {
    CLEANUP(strv_done) Strv command = place_command(job, words, base);
    if (command.count > 0)
        json_put_strv(map, key, &command);
}

static void put_program(json_t *map, const RoundJob *job, const RoundVariant *variant) {
    json_put_text(map, "engine", variant->engine->name);
    put_command(map, "command", job, &variant->fuzzer, job->inside);
    if (variant->engine->takes_replayer) {
        put_command(map, "replayer", job, &variant->replayer, job->inside);
        put_command(map, "engine-args", job, &variant->engine_args, NULL);
    }
}

static json_t *variants_to_map(const RoundJob *job) {
    json_t *map = must_have(json_object());

    LIST_FOREACH (variant, &job->recipe.variants) {
        json_t *entry = must_have(json_object());
        put_program(entry, job, variant);
        json_put_env(entry, "env", &variant->settings.env);
        (void) json_object_set_new(map, variant->name, entry);
    }
    return map;
}

static json_t *target_to_map(const RoundJob *job) {
    const Recipe *recipe = &job->recipe;
    json_t *map = settings_to_map(&recipe->settings);

    json_put_text(map, "engine-path", recipe->engine_path);
    json_put_text(map, "directory", job->inside);
    json_put_text(map, "corpus", job->queue);
    /* No corpus takes a larger input, and libFuzzer aborts on a limit from 2 GiB. */
    json_put_count(map, "max-len", MIN(json_get_count(job->entry, "max_len"), INPUT_LIMITS.size));
    if (recipe->variants.items[0].name)
        (void) json_object_set_new(map, "variants", variants_to_map(job));
    else
        put_program(map, job, recipe->variants.items);
    return map;
}

int setup_write(const RoundJob *job, Error *error) {
    AUTO_JSON json_t *map = host_to_map(&job->host);

    (void) json_object_set_new(map, "targets", json_pack("{so}", job->name, target_to_map(job)));
    AUTO_FREE char *text = must_have(json_dumps(map, JSON_INDENT(2)));
    /* A variable may be a secret. */
    const int r = file_replace(job->config, text, strlen(text), 0600);
    return r < 0 ? error_set(error, r, "cannot write %s: %m", job->config) : 0;
}

int setup_check_variants(RoundJob *job, Error *error) {
    CLEANUP(config_done) Config config = { 0 };
    CLEANUP(target_done) Target target = { 0 };

    if (!job->recipe.variants.items[0].name)
        return 0;
    const int r = config_load(&(ConfigChoice){ job->config, job->host.scope }, &config, error)
                      ?: target_find(&config, job->name, &target, error);
    if (r < 0)
        return r;
    /* The campaign says why one cannot run. */
    for (size_t i = 0; i < target_variant_count(&target); i++) {
        const Target *variant = target_variant_at(&target, i);
        strv_add(variant->problem ? &job->failed_variants : &job->variants, variant->variant);
    }
    return 0;
}

Strv setup_sibling(const RoundJob *job, const char *program) {
    Strv argv = { 0 };
    strv_take(&argv, process_sibling(program));
    cli_config_forward(&(ConfigChoice){ job->config, job->host.scope }, &argv);
    return argv;
}

void setup_put_replay_command(const RoundJob *job, const char *variant, json_t *object) {
    const Recipe *recipe = &job->recipe;
    const RoundVariant *found = round_variant_find(&recipe->variants, variant);

    put_command(object, "replay_command", job,
                found->engine->takes_replayer ? &found->replayer : &found->fuzzer,
                recipe->directory[0] ? recipe->directory : ".");
}
