#include "config/settings.h"

#include <strings.h>

#include "base/target-name.h"
#include "base/text.h"

#define FIELD(name) offsetof(Settings, name)

const Setting setting_table[] = {
    { "cpus", "cpus", FIELD(millicores), SETTING_CPUS, 10, 65536 * 1000, 1000,
      "a number of cores from 0.01, like 2 or 0.5" },
    { "memory", "memory_bytes", FIELD(memory), SETTING_SIZE, MIB, INT64_MAX, 2 * GIB,
      "a size from 1M, like 512M or 2G" },
    { "priority", "priority", FIELD(priority), SETTING_COUNT, 1, 10, 5, "a whole number from 1 to 10" },
    { "retries", "retries", FIELD(retries), SETTING_COUNT, 0, 1000000, 3,
      "a whole number from 0 to 1000000" },
    { "keep-going", "keep_going", FIELD(keep_going), SETTING_SWITCH, 0, 1, false, "true or false" },
    { "network", "network", FIELD(network), SETTING_SWITCH, 0, 1, false, "true or false" },
    { "sandbox", "sandbox", FIELD(sandbox), SETTING_SWITCH, 0, 1, true, "true or false" },
    { "duration", "duration_seconds", FIELD(duration), SETTING_DURATION, MSEC, INT64_MAX, ABSENT,
      "a time above zero, like 90s or 1h30m" },
    { "slice", "slice_seconds", FIELD(slice), SETTING_DURATION, 0, INT64_MAX, ABSENT,
      "a time like 30m, or 0 for none" },
    { "tasks", "tasks", FIELD(tasks), SETTING_COUNT, 1, 4194304, 1024, "a whole number from 1 to 4194304" },
    { "report-every", "report_every_seconds", FIELD(report_every), SETTING_DURATION, 0, INT64_MAX,
      10 * MINUTE, "a time like 10m, or 0 for never" },
    { "stall", "stall_seconds", FIELD(stall), SETTING_DURATION, 0, INT64_MAX, 7 * MINUTE,
      "a time like 10m, or 0 for never" },
    { 0 },
};

static int64_t *field_of(Settings *settings, const Setting *setting) {
    return (int64_t *) ((char *) settings + setting->offset);
}

int64_t settings_get(const Settings *settings, const Setting *setting) {
    return *(const int64_t *) ((const char *) settings + setting->offset);
}

Settings settings_empty(void) {
    Settings settings = { 0 };
    for (const Setting *setting = setting_table; setting->key; setting++)
        *field_of(&settings, setting) = ABSENT;
    return settings;
}

Settings settings_defaults(void) {
    Settings settings = { 0 };
    for (const Setting *setting = setting_table; setting->key; setting++)
        *field_of(&settings, setting) = setting->preset;
    return settings;
}

void settings_keys(Strv *keys) {
    for (const Setting *setting = setting_table; setting->key; setting++)
        strv_add(keys, setting->key);
    strv_add_all(keys, "env", "variant");
}

/* ABSENT if text is not of that kind. */
static int64_t value_parse(SettingKind kind, const char *text) {
    int64_t value = ABSENT;
    bool on;

    switch (kind) {
    case SETTING_COUNT:
        return parse_integer(text, 0, INT64_MAX, &value) < 0 ? ABSENT : value;
    case SETTING_SWITCH:
        return parse_boolean(text, &on) < 0 ? ABSENT : on;
    case SETTING_CPUS:
        return parse_cpus(text, &value) < 0 ? ABSENT : value;
    case SETTING_SIZE:
        return parse_size(text, &value) < 0 ? ABSENT : value;
    case SETTING_DURATION:
        return parse_duration(text, &value) < 0 ? ABSENT : value;
    }
    return ABSENT;
}

int setting_parse(const Setting *setting, const char *text, int64_t *ret_value, Error *error) {
    const int64_t value = value_parse(setting->kind, text);
    if (value < setting->min || value > setting->max)
        return error_set(error, -EINVAL, "%s cannot be '%s'; write %s", setting->key, text, setting->form);
    *ret_value = value;
    return 0;
}

/* The message quotes nothing, since any part of a broken assignment may be a secret. */
static int set_variable(Settings *settings, const char *assignment, Error *error) {
    const size_t name_size = strcspn(assignment, "= \t\n");
    if (name_size == 0 || assignment[name_size] != '=')
        return error_set(error, -EINVAL, "env takes NAME=VALUE, with no space in the name; write it so");
    env_put(&settings->env, assignment);
    return 0;
}

static int set_variant(Settings *settings, const char *name, Error *error) {
    if (!variant_name_is_valid(name))
        return error_set(error, -EINVAL, "a variant cannot be called '%s'; use " VARIANT_NAME_FORM, name);
    str_replace(&settings->variant, xstrdup(name));
    return 0;
}

int settings_set(Settings *settings, const char *key, const char *value, Error *error) {
    if (strcasecmp(key, "env") == 0)
        return set_variable(settings, value, error);
    if (strcasecmp(key, "variant") == 0)
        return set_variant(settings, value, error);

    for (const Setting *setting = setting_table; setting->key; setting++)
        if (strcasecmp(key, setting->key) == 0)
            return setting_parse(setting, value, field_of(settings, setting), error);

    CLEANUP(strv_done) Strv keys = { 0 };
    settings_keys(&keys);
    return error_set(error, -ENOENT, "unknown key '%s'%s", key, text_suggest(key, &keys).text);
}

void settings_overlay(Settings *settings, const Settings *over) {
    for (const Setting *setting = setting_table; setting->key; setting++)
        if (settings_get(over, setting) != ABSENT)
            *field_of(settings, setting) = settings_get(over, setting);
    if (over->variant)
        str_replace(&settings->variant, xstrdup(over->variant));
    env_merge(&settings->env, &over->env);
}

void settings_done(Settings *settings) {
    str_replace(&settings->variant, NULL);
    strv_done(&settings->env);
}
