#include "compose/service.h"

#include "base/input.h"
#include "base/path.h"
#include "base/text.h"
#include "base/words.h"
#include "compose/dotenv.h"
#include "compose/keys.h"

/* A bare name takes the project's value, and without one is unset. */
static void put_variables(const Node *map, const Strv *variables, Strv *env) {
    NODE_FOREACH (entry, map) {
        const char *name = entry->key->text;
        const char *value = entry->value->type == NODE_TEXT ? entry->value->text : env_get(variables, name);
        if (entry->value->tag == TAG_RESET)
            continue;
        if (value)
            env_set(env, name, value);
        else
            env_unset(env, name);
    }
}

/* bitcoinfuzz's example sets LIBFUZZ_RUNS, which would end each campaign at once. */
static char *env_file_remedy(const char *path) {
    AUTO_FREE char *example = xasprintf("%s.example", path), *dir = path_dirname(path), *text = NULL;
    AUTO_FREE char *place = text_shell_quote(dir), *name = text_shell_quote(path_basename(path));
    Error ignored;

    if (input_read(example, &text, &ignored) < 0)
        return xstrdup("create it, or correct the path");
    AUTO_FREE char *copy = xasprintf("cd %s && cp %s.example %s", place, name, name);
    if (startswith(text, "LIBFUZZ_RUNS=") || strstr(text, "\nLIBFUZZ_RUNS="))
        return xasprintf("copy the example, without its limit on runs: %s && sed -i /^LIBFUZZ_RUNS=/d %s",
                         copy, name);
    return xasprintf("copy the example: %s", copy);
}

/* All services that lack the same file get the first one's message, so that the caller can show it once. */
static int refuse_missing(Project *project, const Node *file, const char *path, Error *error) {
    AUTO_FREE char *fact = xasprintf("env_file: %s does not exist; ", path);

    STRV_FOREACH (said, &project->missing_files)
        if (strstr(said, fact))
            return error_set(error, -EINVAL, "%s", said);
    AUTO_FREE char *remedy = env_file_remedy(path);
    const int r = node_error(file, error, "%s%s", fact, remedy);
    strv_add(&project->missing_files, error->message);
    return r;
}

static int read_env_file(Project *project, const Node *file, const Strv *outer, Strv *env, Strv *warnings,
                         Error *error) {
    const char *path = node_get_text(file, "path"), *format = node_get_text(file, "format") ?: "";
    AUTO_FREE char *text = NULL;
    bool required = true;

    int r = compose_switch(file, "required", &required, error);
    if (r == 0)
        r = compose_check_size(&project->pool, file, error);
    if (r < 0 || (!required && !input_exists(path)))
        return r;
    if (format[0] != '\0' && !streq(format, "raw"))
        return node_error(file, error, "env_file has no format '%s'; write raw, or remove it", format);
    if (!input_exists(path))
        return refuse_missing(project, file, path, error);
    if (input_read(path, &text, error) < 0)
        return node_error(file, error, "env_file: %s", error->message);

    r = dotenv_parse(text, path, format[0] != '\0' ? DOTENV_RAW : DOTENV_COMPOSE, outer, env, warnings,
                     error);
    /* Every service has its own copy, so each counts towards the project's size. */
    STRV_FOREACH (assignment, env)
        project->pool.size += NODE_SIZE + strlen(assignment);
    return r;
}

int service_read_env(Project *project, const Service *service, Strv *env, Strv *warnings, Error *error) {
    CLEANUP(strv_done) Strv outer = { 0 };
    const Node *environment = node_get(service->node, "environment");

    /* In an env_file, $NAME means the project's variable before the service's. */
    put_variables(environment, service->variables, &outer);
    env_merge(&outer, service->variables);
    NODE_FOREACH (entry, node_get(service->node, "env_file")) {
        const int r = read_env_file(project, entry->value, &outer, env, warnings, error);
        if (r < 0)
            return r;
    }
    put_variables(environment, service->variables, env);
    return 0;
}

int service_read_words(const Service *service, const char *key, Strv *words, Strv *warnings, Error *error) {
    const Node *node = node_get(service->node, key);
    const char *rest;

    if (!node || node->type != NODE_TEXT)
        return node_texts(node, key, words, error);
    if (words_split(node->text, words, &rest) < 0)
        return node_error(node, error,
                          "%s has an open quote or a stray parenthesis; write it like [program, argument]",
                          key);
    if (*rest != '\0')
        strv_addf(warnings,
                  "%s:%u: %s ends at '%c', as it does for Compose; for a shell, write [sh, -c, '...']",
                  node->file, node->line, key, *rest);
    return 0;
}

/* Leaves *field alone if the key is missing or empty. */
static int read_text(const Node *map, const char *key, char **field, Error *error) {
    const Node *node = node_get(map, key);
    if (!node_is_given(node))
        return 0;
    if (node->text[0] != '\0')
        *field = xstrdup(node->text);
    return node_expect(node, NODE_TEXT, key, error);
}

static int read_image(const Project *project, const Service *service, Container *container, Error *error) {
    CLEANUP(strv_done) Strv tags = { 0 };
    char **image = &container->image;
    const Node *build = node_get(service->node, "build");

    int r = read_text(service->node, "image", image, error);
    if (r == 0)
        r = node_texts(node_get(build, "tags"), "tags", &tags, error);
    if (r < 0)
        return r;
    if (!*image && !node_is_given(build))
        return node_error(service->key, error, "the service has neither image: nor build:; add one");
    container->has_tags = tags.count > 0;
    if (!*image && !container->has_tags)
        container->compose_1_image = xasprintf("%s_%s", project->name, service->key->text);
    if (!*image)
        *image =
            tags.count > 0 ? xstrdup(tags.items[0]) : xasprintf("%s-%s", project->name, service->key->text);
    /* The docker command would take it for an option. */
    if ((*image)[0] == '-' || (*image)[0] == '\0')
        return node_error(service->key, error, "'%s' is no image's name; write it like name:tag", *image);
    return 0;
}

static int read_mount(Project *project, const Entry *entry, Mount *mount, Strv *warnings, Error *error) {
    static const char *const types[] = {
        [MOUNT_BIND] = "bind", [MOUNT_VOLUME] = "volume", [MOUNT_TMPFS] = "tmpfs"
    };
    const Node *volume = entry->value, *source = node_get(volume, "source");
    const int type = name_lookup(types, ARRAY_SIZE(types), node_get_text(volume, "type"));

    *mount =
        (Mount){ .type = type < 0 ? MOUNT_VOLUME : (MountType) type, .target = xstrdup(entry->key->text) };
    if (type < 0 || node_get(node_get(volume, "volume"), "subpath"))
        return node_error(volume, error,
                          "this kind of volume is not supported; use a bind, a tmpfs or a whole volume");

    const int r = compose_switch(volume, "read_only", &mount->read_only, error);
    if (r < 0 || mount->type == MOUNT_TMPFS || !source || source->text[0] == '\0')
        return r;
    if (mount->type == MOUNT_VOLUME)
        return resolve_volume(project, source, &mount->source, warnings, error);
    mount->source = xstrdup(source->text);
    mount->create = true;
    mount->relabel = strcasecmp(node_get_text(node_get(volume, "bind"), "selinux") ?: "", "z") == 0;
    return compose_switch(node_get(volume, "bind"), "create_host_path", &mount->create, error);
}

static int read_mounts(Project *project, const Node *volumes, Container *container, Strv *warnings,
                       Error *error) {
    int r = 0;
    if (volumes && volumes->count > 0)
        container->mounts = xcalloc(volumes->count, sizeof(Mount));
    for (size_t i = 0; r == 0 && volumes && i < volumes->count; i++)
        r = read_mount(project, &volumes->entries[i], &container->mounts[container->mount_count++], warnings,
                       error);
    return r;
}

int service_read_container(Project *project, const Service *service, Container *container, Strv *warnings,
                           Error *error) {
    const Node *node = service->node;
    container->compose_file = xstrdup(project->root->path);
    container->service = xstrdup(service->key->text);
    container->build_context = xstrdup(node_get_text(node_get(node, "build"), "context"));
    container->has_entrypoint = node_is_given(node_get(node, "entrypoint"));
    put_variables(node_get(node_get(node, "build"), "args"), &project->root->variables,
                  &container->build_args);

    int r = compose_read_options(node, project->root->dir, &container->options, warnings, error);
    if (r == 0)
        r = read_image(project, service, container, error);
    if (r == 0)
        r = service_read_words(service, "entrypoint", &container->entrypoint, warnings, error);
    if (r == 0)
        r = read_text(node, "user", &container->user, error);
    if (r == 0)
        r = read_text(node, "working_dir", &container->working_dir, error);
    return r < 0 ? r : read_mounts(project, node_get(node, "volumes"), container, warnings, error);
}
