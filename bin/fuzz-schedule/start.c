/* What a timer's service runs: becomes fuzzctl start or update, with the entry's settings as they are now. */
#include <inttypes.h>

#include "base/text.h"
#include "process/spawn.h"
#include "timers.h"
#include "verbs.h"

static char *setting_flag(const Setting *setting, int64_t value) {
    switch (setting->kind) {
    case SETTING_SWITCH:
        return xasprintf("--%s=%s", setting->key, value ? "true" : "false");
    case SETTING_CPUS:
        return xasprintf("--%s=%" PRId64 ".%03" PRId64, setting->key, value / 1000, value % 1000);
    case SETTING_DURATION:
        return xasprintf("--%s=%" PRId64 ".%06" PRId64, setting->key, value / SECOND, value % SECOND);
    case SETTING_COUNT:
    case SETTING_SIZE:
        break;
    }
    return xasprintf("--%s=%" PRId64, setting->key, value);
}

static void add_start_flags(Strv *argv, const Schedule *schedule) {
    strv_add_all(argv, "--unless-live", "--by", "schedule");
    for (const Setting *setting = setting_table; setting->key; setting++)
        if (settings_get(&schedule->settings, setting) != ABSENT)
            strv_take(argv, setting_flag(setting, settings_get(&schedule->settings, setting)));
    if (schedule->settings.variant)
        strv_addf(argv, "--variant=%s", schedule->settings.variant);
    STRV_FOREACH (assignment, &schedule->settings.env)
        strv_addf(argv, "--env=%s", assignment);
}

static int exec_fuzzctl(const ConfigChoice *choice, const Schedule *schedule) {
    CLEANUP(strv_done) Strv argv = { 0 };
    strv_take(&argv, process_sibling("fuzzctl"));
    strv_add(&argv, schedule->update ? "update" : "start");
    cli_config_forward(choice, &argv);
    if (!schedule->update)
        add_start_flags(&argv, schedule);
    strv_add(&argv, schedule->target ?: "--all");

    execv(argv.items[0], argv.items);
    return cli_fail(EXIT_FAILURE, "cannot run %s: %m; install fuzzpipe again", argv.items[0]);
}

int verb_start(const Options *options) {
    CLEANUP(config_done) Config config = { 0 };
    const int status = cli_config_load(&options->config, &config);
    if (status != EXIT_SUCCESS)
        return status;

    for (size_t i = 0; i < config.schedule_count; i++) {
        AUTO_FREE char *name = schedule_name(&config.schedules[i]);
        if (streq(name, options->argument))
            return exec_fuzzctl(&options->config, &config.schedules[i]);
    }
    return cli_fail(EXIT_CONFIG, "%s has no schedule '%s'; 'fuzz-schedule list --json' shows the timers",
                    config.path, options->argument);
}
