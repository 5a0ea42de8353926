#include "carried.h"

#include <fnmatch.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "build/recipe.h"

/* What fuzzing by hand and building leave lying around. */
#define LITTER                                                                                               \
    "@(*.log|*.out|*.d|*.db|crash-*|leak-*|oom-*|timeout-*|slow-unit-*|CMakeCache.txt|fuzzpipe.yaml)"

enum {
    TEXT_SIZE_MAX = 1024 * 1024,
    FOUND_MAX = 256,
    LISTED_MAX = 10000,
};

/* What a compiler has made is not text, and would stand in for what it should make of the commit. */
static bool is_small_text(const char *path, Owner owner) {
    CLEANUP(buffer_done) Buffer contents = { 0 };
    struct stat st;
    ACT_AS(owner);

    return stat(path, &st) == 0 && S_ISREG(st.st_mode) && file_read(path, TEXT_SIZE_MAX, &contents) == 0 &&
           !memchr(buffer_text(&contents), '\0', contents.size);
}

static void consider(const Origin *origin, const Repository *repository, const char *path, Strv *found) {
    const char *output = origin->source->path;
    const bool is_output = streq(origin->source->kind, "directory") && path_below(path, output) &&
                           !path_below(origin->folder, output);

    if (found->count < FOUND_MAX && !is_output && !strv_contains(found, path) &&
        fnmatch(LITTER, path_basename(path), FNM_EXTMATCH) != 0 && is_small_text(path, repository->owner))
        strv_add(found, path);
}

/* Gives the absolute form of each path that the command prints, with a NUL after it. */
static Strv list_paths(const Repository *repository, const char *directory, const Strv *command,
                       Buffer *said) {
    const Workspace workspace = { .directory = directory, .owner = &repository->owner };
    CLEANUP(buffer_done) Buffer out = { 0 };
    Strv paths = { 0 };

    (void) workspace_capture(&workspace, command, &out, said);
    for (size_t at = 0; at < out.size; at += strlen(out.data + at) + 1)
        strv_take(&paths, path_join(directory, out.data + at));
    return paths;
}

Strv carried_command_words(const Origin *origin) {
    AUTO_FREE char *line = strv_join(&origin->source->build, " ");
    Strv words = { 0 };

    for (char *rest = line; rest;)
        strv_add(&words, strsep(&rest, " \t\n=;&|\"'"));
    return words;
}

/* Those that the build command names, and Compose's own, count even if git ignores them. One that git has is
 * left to the commit. */
static void consider_named(const Origin *origin, const Repository *repository, Strv *found) {
    static const char *const of_compose[] = { ".env",
                                              "compose.override.yml",
                                              "compose.override.yaml",
                                              "docker-compose.override.yml",
                                              "docker-compose.override.yaml",
                                              NULL };
    CLEANUP(strv_done) Strv words = carried_command_words(origin);

    for (size_t i = 0; i < words.count; i++)
        str_replace(&words.items[i], path_join(origin->folder, words.items[i]));
    for (const char *const *name = of_compose; *name; name++) {
        strv_take(&words, path_join(origin->folder, *name));
        strv_take(&words, path_join(origin->source->path, *name));
    }
    strv_add(&words, origin->source->path);
    AUTO_FREE char *beside = path_dirname(origin->top);
    STRV_FOREACH (path, &words) {
        if (!path_below(path, beside) || !is_small_text(path, repository->owner))
            continue;
        AUTO_FREE char *tracked =
            path_below(path, origin->top) ? repository_ask(repository, "ls-files", "--", path) : NULL;
        if (!tracked)
            consider(origin, repository, path, found);
    }
}

static int find_listed(const Origin *origin, const Repository *repository, Strv *listed, Error *error) {
    CLEANUP(strv_done) Strv command = { 0 };
    CLEANUP(buffer_done) Buffer said = { 0 };

    if (origin->source->bisect_files.count == 0)
        return 0;
    strv_add_all(&command, "find", "-H");
    STRV_FOREACH (path, &origin->source->bisect_files)
        strv_take(&command, path_join(origin->folder, path));
    strv_add_all(&command, "-name", ".git", "-prune", "-o", "-xtype", "f", "-print0");
    *listed = list_paths(repository, origin->folder, &command, &said);
    strv_sort(listed);
    if (said.size > 0)
        return error_set(error, -EINVAL, "%s: bisect-files: %.*s", origin->source->origin,
                         (int) strcspn(said.data, "\n"), said.data);
    if (listed->count > LISTED_MAX)
        return error_set(error, -E2BIG, "%s: bisect-files: has more than %d files; list fewer",
                         origin->source->origin, LISTED_MAX);
    return 0;
}

void carried_done(Carried *carried) {
    strv_done(&carried->named);
    strv_done(&carried->listed);
    strv_done(&carried->loose);
}

int carried_find(const Origin *origin, const Repository *repository, Carried *carried, Error *error) {
    CLEANUP(strv_done) Strv command = { 0 };

    consider_named(origin, repository, &carried->named);
    /* A whole folder that git lacks may well be a build's, so it is listed as one and not looked into. */
    strv_add_all(&command, "git", "--no-optional-locks", "ls-files", "-z", "--others", "--exclude-standard",
                 "--directory");
    CLEANUP(strv_done) Strv untracked = list_paths(repository, origin->top, &command, NULL);
    STRV_FOREACH (path, &untracked)
        if (!strv_contains(&carried->named, path))
            consider(origin, repository, path, &carried->loose);
    return find_listed(origin, repository, &carried->listed, error);
}
