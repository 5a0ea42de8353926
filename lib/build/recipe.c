#include "build/recipe.h"

#include "base/input.h"
#include "base/path.h"
#include "base/text.h"
#include "docker/docker.h"
#include "process/child.h"
#include "target/source.h"

char *recipe_folder(const SourceConfig *source) {
    AUTO_FREE char *within = xasprintf("%s/.", source->path);
    AUTO_FREE char *fuzz = streq(source->kind, "cargo-fuzz") ? cargo_fuzz_directory(source) : NULL;

    if (source->checkout)
        return xstrdup(source->checkout);
    if (streq(source->kind, "lodestar"))
        return lodestar_directory(source);
    if (fuzz)
        return path_dirname(fuzz);
    return streq(source->kind, "compose") && access(within, F_OK) < 0 ? path_dirname(source->path)
                                                                      : xstrdup(source->path);
}

static Strv compose_build(const Config *config, const SourceConfig *source) {
    CLEANUP(strv_done) Strv probe = config ? docker_argv(config, "compose", "version") : (Strv){ 0 };
    AUTO_FREE char *within = xasprintf("%s/.", source->path);
    Strv command = { 0 };
    Error ignored;

    if (!config)
        strv_add_all(&command, "docker", "compose");
    else if (docker_call(config, &probe, NULL, &ignored) == 0)
        command = docker_argv(config, "compose");
    else
        strv_add(&command, "docker-compose");
    /* Compose reads the override file only if it is not given -f. */
    strv_add_all(&command, access(within, F_OK) == 0 ? "--project-directory" : "-f", source->path, "build",
                 "$TARGET");
    return command;
}

/* With -c, -fuzz only instruments the program. A warning from vet is no reason not to fuzz. */
static Strv go_build(const SourceConfig *source) {
    AUTO_FREE char *tags = strv_join(&source->tags, ",");
    Strv command = { 0 };

    strv_add_all(&command, "go", "test", "-c", "-fuzz=.", "-vet=off");
    if (source->tags.count > 0)
        strv_addf(&command, "-tags=%s", tags);
    strv_add_all(&command, "-o", "$OUT/$TARGET", "$PACKAGE");
    return command;
}

Strv recipe_build(const Config *config, const SourceConfig *source) {
    Strv command = { 0 };

    if (source->build.count > 0)
        strv_extend(&command, &source->build);
    else if (streq(source->kind, "compose"))
        command = compose_build(config, source);
    else if (streq(source->kind, "cargo-fuzz"))
        strv_add_all(&command, "cargo", "fuzz", "build", "$TARGET");
    else if (streq(source->kind, "go"))
        command = go_build(source);
    else if (streq(source->kind, "lodestar"))
        strv_add_all(&command, "zig", "build", "-Doptimize=ReleaseSafe", "install", "fuzz-metadata");
    return command;
}

bool recipe_uses_compose_1(const SourceConfig *source, const Strv *command) {
    CLEANUP(strv_done) Strv argv = { 0 };
    CLEANUP(buffer_done) Buffer version = { 0 };

    if (source->build.count > 0 || command->count == 0 || !streq(command->items[0], "docker-compose"))
        return false;
    strv_add_all(&argv, "docker-compose", "version", "--short");
    return child_capture(&argv, MINUTE, &version, NULL) == 0 && startswith(buffer_text(&version), "1.");
}

const char *recipe_no_cache_flag(const SourceConfig *source) {
    return source->build.count == 0 && streq(source->kind, "compose") ? "--no-cache" : NULL;
}

bool recipe_is_for_each_target(const Strv *command) {
    STRV_FOREACH (word, command) {
        AUTO_FREE char *without = target_name_expand(word, "");
        if (!streq(without, word))
            return true;
    }
    return false;
}

bool recipe_needs_output(const SourceConfig *source) {
    return streq(source->kind, "go");
}

static char *expand(const char *word, const Target *target, const char *output) {
    AUTO_FREE char *named = target ? target_name_expand(word, target->name) : xstrdup(word);
    if (!output)
        return TAKE(named);

    AUTO_FREE char *placed = variable_expand(named, "OUT", output);
    AUTO_FREE char *package = xasprintf("./%s", target ? target->go.package : "...");
    return variable_expand(placed, "PACKAGE", package);
}

Strv recipe_expand(const Strv *command, const Target *target, const char *output) {
    Strv expanded = { 0 };
    STRV_FOREACH (word, command)
        strv_take(&expanded, expand(word, target, output));
    return expanded;
}
