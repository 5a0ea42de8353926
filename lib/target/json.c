#include "target/json.h"

#include "target/runners.h"
#include "target/variant.h"

static json_t *scaled(int64_t value, int64_t unit) {
    return value % unit == 0 ? json_integer(value / unit) : json_real((double) value / (double) unit);
}

static int64_t unit_of(SettingKind kind) {
    if (kind == SETTING_CPUS)
        return 1000;
    return kind == SETTING_DURATION ? SECOND : 1;
}

static void put_settings(json_t *object, const Settings *settings) {
    json_put_text(object, "variant", settings->variant);
    for (const Setting *setting = setting_table; setting->key; setting++) {
        const int64_t value = settings_get(settings, setting);
        if (value != ABSENT)
            (void) json_object_set_new(object, setting->json_key,
                                       setting->kind == SETTING_SWITCH
                                           ? json_boolean(value)
                                           : scaled(value, unit_of(setting->kind)));
    }
}

/* What may differ between variants. */
static void put_build(json_t *object, const Target *target) {
    json_put_text(object, "source", target->source);
    json_put_text(object, "origin", target->origin);
    json_put_text(object, "runner", runner_name(target->runner));
    json_put_text(object, "engine", engine_name(target->engine));
    json_put_strv(object, "command", &target->command);
    json_put_env(object, "environment", &target->settings.env);
    json_put_text(object, "directory", target->directory);
    json_put_text(object, "corpus", target->corpus);
    json_put_strv(object, "seeds", &target->seeds);
    json_put_count(object, "max_len", target->max_len);
    json_put_text(object, "engine_path", target->engine_path);
    if (target->engine_args.count > 0)
        json_put_strv(object, "engine_args", &target->engine_args);
    if (target->replayer.count > 0)
        json_put_strv(object, "replayer", &target->replayer);
    json_put_text(object, "artifacts", target->artifacts);
}

static json_t *variants_to_json(const Target *target) {
    json_t *array = must_have(json_array());

    for (size_t i = 0; i < target_variant_count(target); i++) {
        const Target *variant = target_variant_at(target, i);
        CLEANUP(strv_done) Strv sanitizers = { 0 };
        json_t *object = must_have(json_object());

        target_sanitizer_names(variant, &sanitizers);
        json_put_text(object, "name", variant->variant);
        json_put_strv(object, "sanitizers", &sanitizers);
        put_build(object, variant);
        json_put_text(object, "problem", variant->problem);
        (void) json_array_append_new(array, object);
    }
    return array;
}

json_t *target_to_json(const Target *target) {
    json_t *object = must_have(json_object());
    json_put_text(object, "name", target->name);
    put_build(object, target);
    if (runner_traits(target->runner)->put_json)
        runner_traits(target->runner)->put_json(object, target);
    put_settings(object, &target->settings);
    if (target->variant)
        (void) json_object_set_new(object, "variants", variants_to_json(target));
    json_put_text(object, "problem", target->problem);
    return object;
}
