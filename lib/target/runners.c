#include "target/runners.h"

#include "base/input.h"
#include "base/path.h"
#include "base/text.h"
#include "target/source.h"

static void apply_native(Target *target, const Config *config, const TargetConfig *own) {
    AUTO_FREE char *dir = path_dirname(config->path);

    target->corpus = xstrdup(own->corpus);
    target->directory = xstrdup(own->directory);
    target->artifacts = own->artifacts ? input_path(dir, own->artifacts) : NULL;
    target->max_len = own->max_len;
    strv_extend(&target->seeds, &own->seeds);
    strv_extend(&target->replayer, &own->replayer);
    strv_extend(&target->engine_args, &own->engine_args);
    if (own->engine_path)
        str_replace(&target->engine_path, xstrdup(own->engine_path));
}

/* A key of own that only a native target has a use for, or NULL. */
static const char *find_native_key(const TargetConfig *own) {
    if (own->directory)
        return "directory";
    if (own->max_len != ABSENT)
        return "max-len";
    if (own->replayer.count > 0)
        return "replayer";
    if (own->engine_args.count > 0)
        return "engine-args";
    return own->engine_path ? "engine-path" : NULL;
}

static void apply_container(Target *target, const Config *config, const TargetConfig *own) {
    const char *native_key = find_native_key(own);
    (void) config;

    target->container.artifacts = own->artifacts ? path_join("/", own->artifacts) : NULL;
    if (own->artifacts && own->artifacts[0] != '/')
        target_set_problem(target, "%s: artifacts cannot be '%s' in a container; write an absolute path",
                           own->origin, own->artifacts);
    if (own->corpus || own->seeds.count > 0)
        target_set_problem(target, "%s: the container '%s' keeps its corpus in its own volumes; remove %s",
                           own->origin, own->name, own->corpus ? "corpus:" : "seeds:");
    if (!engine_traits(target->engine)->runs_in_containers)
        target_set_problem(target,
                           "%s: only libFuzzer runs in a container; give '%s' a command, or remove engine:",
                           own->origin, own->name);
    if (native_key)
        target_set_problem(target, "%s: '%s' is a container, which takes no %s:; remove it", own->origin,
                           own->name, native_key);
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

static void put_container(json_t *object, const Target *target) {
    const Container *container = &target->container;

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

static const char *container_image(const Target *target) {
    return target->container.image;
}

static const RunnerTraits traits[RUNNER_KIND_COUNT] = {
    [RUNNER_NATIVE] = { .name = "native", .apply_keys = apply_native },
    [RUNNER_DOCKER] = { .name = "docker",
                        .leaves_containers = true,
                        .apply_keys = apply_container,
                        .put_json = put_container,
                        .image = container_image },
};

const RunnerTraits *runner_traits(RunnerKind kind) {
    return &traits[kind];
}

RunnerKind runner_kind_of(const char *name) {
    for (RunnerKind kind = 0; kind < RUNNER_KIND_COUNT; kind++)
        if (streq(traits[kind].name, name))
            return kind;
    return RUNNER_NATIVE;
}

const char *target_program(const Target *target) {
    return !traits[target->runner].image && target->command.count > 0 ? target->command.items[0] : NULL;
}

const char *target_project(const Target *target) {
    return traits[target->runner].image ? target->container.build_context : target->directory;
}

const char *target_build_name(const Target *target) {
    const RunnerTraits *runner = &traits[target->runner];
    return runner->image ? runner->image(target) : target_program(target);
}
