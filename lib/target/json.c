#include "target/json.h"

const char *runner_kind_name(RunnerKind runner) {
    static const char *const names[] = { [RUNNER_NATIVE] = "native", [RUNNER_DOCKER] = "docker" };
    return names[runner];
}

static json_t *scaled(int64_t value, int64_t unit) {
    return value % unit == 0 ? json_integer(value / unit) : json_real((double) value / (double) unit);
}

static void put_settings(json_t *object, const Settings *settings) {
    for (const Setting *setting = setting_table; setting->key; setting++) {
        const int64_t value = settings_get(settings, setting);
        const int64_t unit = setting->kind == SETTING_CPUS       ? 1000
                             : setting->kind == SETTING_DURATION ? SECOND
                                                                 : 1;
        if (value != ABSENT)
            (void) json_object_set_new(object, setting->json_key,
                                       setting->kind == SETTING_SWITCH ? json_boolean(value)
                                                                       : scaled(value, unit));
    }
}

static json_t *mounts_to_json(const Container *container) {
    static const char *const types[] = {
        [MOUNT_BIND] = "bind", [MOUNT_VOLUME] = "volume", [MOUNT_TMPFS] = "tmpfs"
    };
    json_t *array = json_array();

    for (size_t i = 0; i < container->mount_count; i++) {
        const Mount *mount = &container->mounts[i];
        json_t *object = json_object();
        json_put_text(object, "type", types[mount->type]);
        json_put_text(object, "source", mount->source);
        json_put_text(object, "target", mount->target);
        (void) json_object_set_new(object, "read_only", json_boolean(mount->read_only));
        if (mount->type == MOUNT_BIND)
            (void) json_object_set_new(object, "create", json_boolean(mount->create));
        (void) json_array_append_new(array, object);
    }
    return array;
}

static json_t *host_paths_to_json(const Strv *pairs) {
    json_t *array = json_array();
    for (size_t i = 0; i + 1 < pairs->count; i += 2) {
        json_t *object = json_object();
        json_put_text(object, "path", pairs->items[i]);
        json_put_text(object, "host_path", pairs->items[i + 1]);
        (void) json_array_append_new(array, object);
    }
    return array;
}

static void put_container(json_t *object, const Container *container) {
    json_put_text(object, "compose_file", container->compose_file);
    json_put_text(object, "image", container->image);
    json_put_env(object, "build_args", &container->build_args);
    if (container->has_entrypoint)
        json_put_strv(object, "entrypoint", &container->entrypoint);
    json_put_text(object, "user", container->user);
    json_put_text(object, "working_dir", container->working_dir);
    json_put_strv(object, "options", &container->options);
    (void) json_object_set_new(object, "mounts", mounts_to_json(container));
    json_put_text(object, "artifacts", container->artifacts);
    (void) json_object_set_new(object, "host_paths", host_paths_to_json(&container->host_paths));
}

json_t *target_to_json(const Target *target) {
    json_t *object = must_have(json_object());
    json_put_text(object, "name", target->name);
    json_put_text(object, "source", target->source);
    json_put_text(object, "origin", target->origin);
    json_put_text(object, "runner", runner_kind_name(target->runner));
    json_put_text(object, "engine", target->engine);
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
    if (target->runner == RUNNER_DOCKER)
        put_container(object, &target->container);
    put_settings(object, &target->settings);
    json_put_text(object, "problem", target->problem);
    return object;
}
