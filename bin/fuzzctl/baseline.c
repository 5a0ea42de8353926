#include "baseline.h"

#include "base/path.h"
#include "base/text.h"
#include "inherited.h"
#include "target/runners.h"

/* The folders below which the two fuzzers have the same path, such as change/ and base/. */
typedef struct Trees {
    char *change;
    char *base;
} Trees;

static void trees_done(Trees *trees) {
    free(trees->change);
    free(trees->base);
}

static Trees trees_of(const char *program, const char *baseline) {
    Trees trees = { path_dirname(program), path_dirname(baseline) };

    while (!streq(trees.change, trees.base) &&
           streq(path_basename(trees.change), path_basename(trees.base))) {
        str_replace(&trees.change, path_dirname(trees.change));
        str_replace(&trees.base, path_dirname(trees.base));
    }
    return trees;
}

/* What stands in the base's tree for a path in the change's, or NULL if nothing does. */
static char *twin_of(const Trees *trees, const char *path) {
    const char *below = path_below(path, trees->change);
    AUTO_FREE char *twin = below ? path_join(trees->base, below) : NULL;
    return twin && access(twin, F_OK) == 0 ? TAKE(twin) : NULL;
}

/* A value may be a list of paths. */
static char *translate(const Trees *trees, const char *directory, const char *name, const char *value) {
    AUTO_FREE char *copy = xstrdup(value);
    CLEANUP(strv_done) Strv parts = { 0 };

    for (char *rest = copy; rest;) {
        const char *part = strsep(&rest, ":");
        AUTO_FREE char *path =
            strchr(part, '/') || endswith(name, "PATH") ? path_join(directory, part) : NULL;
        strv_take(&parts, (path ? twin_of(trees, path) : NULL) ?: xstrdup(part));
    }
    return strv_join(&parts, ":");
}

Strv baseline_arguments(const char *baseline, const Target *target, const Strv *env) {
    CLEANUP(strv_done) Strv all = { 0 };
    Strv arguments = { 0 };

    strv_add_all(&arguments, "--with", baseline);
    if (!target_program(target))
        return arguments;

    CLEANUP(trees_done) Trees trees = trees_of(target_program(target), baseline);
    AUTO_FREE char *git = path_join(trees.base, ".git"), *directory = twin_of(&trees, target->directory);
    if (directory && access(git, F_OK) == 0)
        strv_add_all(&arguments, "--directory", directory);

    for (char **assignment = environ; *assignment; assignment++) {
        AUTO_FREE char *name = xstrndup(*assignment, strcspn(*assignment, "="));
        if (getenv(name) && (streq(name, "PATH") || !variable_is_of_session(name)))
            env_put(&all, *assignment);
    }
    env_merge(&all, &target->settings.env);
    env_merge(&all, env);
    STRV_FOREACH (assignment, &all) {
        AUTO_FREE char *name = xstrndup(assignment, strcspn(assignment, "="));
        AUTO_FREE char *value = translate(&trees, target->directory, name, env_get(&all, name));
        if (!streq(value, env_get(&all, name)))
            strv_addf(&arguments, "--env=%s=%s", name, value);
    }
    return arguments;
}
