#include "repository.h"

#include <stdio.h>

#include "base/input.h"
#include "base/path.h"
#include "base/text.h"
#include "digest/digest.h"

#define QUERY_TIMEOUT (10 * MINUTE)

/* How git ls-tree starts the line of a submodule. */
#define MODULE_ENTRY "160000 commit "

void point_done(Point *point) {
    strv_done(&point->pins);
}

Point point_of(const char *commit) {
    Point point = { 0 };
    (void) snprintf(point.commit.name, sizeof point.commit.name, "%s", commit);
    return point;
}

Point point_copy(const Point *point) {
    Point copy = { .commit = point->commit };
    strv_extend(&copy.pins, &point->pins);
    return copy;
}

char *point_name(const Point *point) {
    char sha1[SHA1_HEX_SIZE + 1];

    if (point->pins.count == 0)
        return xstrdup(point->commit.name);
    AUTO_FREE char *pins = strv_join(&point->pins, "\n");
    digest_sha1(pins, strlen(pins), sha1);
    return xasprintf("%s+%.12s", point->commit.name, sha1);
}

static int run(const Repository *repository, Buffer *out, const char *const *arguments) {
    AUTO_FREE char *directory = path_join(repository->top, repository->path);
    const Workspace workspace = { .directory = directory,
                                  .owner = &repository->owner,
                                  .timeout = QUERY_TIMEOUT };
    Error ignored;
    return git_run(&workspace, out, &ignored, arguments);
}

#define succeeds(repository, out, ...) (run(repository, out, (const char *const[]){ __VA_ARGS__, NULL }) == 0)

char *repository_answer(const Repository *repository, const char *const *arguments) {
    CLEANUP(buffer_done) Buffer out = { 0 };
    return run(repository, &out, arguments) == 0 && out.size > 0 ? xstrdup(input_trim(out.data)) : NULL;
}

Strv repository_lines(const Repository *repository, const char *const *arguments) {
    AUTO_FREE char *text = repository_answer(repository, arguments);
    Strv lines = { 0 };

    for (char *rest = text; rest;) {
        const char *line = strsep(&rest, "\n");
        if (line[0] != '\0')
            strv_add(&lines, line);
    }
    return lines;
}

char *repository_commit(const Repository *repository, const char *revision) {
    if (!revision)
        return NULL;
    const size_t size = strlen(revision) - (endswith(revision, "-dirty") ? strlen("-dirty") : 0);
    AUTO_FREE char *word = xasprintf("%.*s^{commit}", (int) size, revision);
    return repository_ask(repository, "rev-parse", "--quiet", "--verify", "--end-of-options", word);
}

bool repository_is_ancestor(const Repository *repository, const char *ancestor, const char *commit) {
    return succeeds(repository, NULL, "merge-base", "--is-ancestor", ancestor, commit);
}

char *repository_subject(const Repository *repository, const char *commit) {
    AUTO_FREE char *subject =
        repository_ask(repository, "log", "-1", "--no-show-signature", "--format=%s", commit, "--");
    return utf8_repair(subject ?: "", strnlen(subject ?: "", 200));
}

Repository repository_module(const Repository *repository, const char *path) {
    return (Repository){ repository->top, path, repository->owner };
}

bool repository_has(const Repository *repository, const char *commit) {
    AUTO_FREE char *git = xasprintf("%s/%s/.git", repository->top, repository->path);
    AUTO_FREE char *found = access(git, F_OK) == 0 ? repository_commit(repository, commit) : NULL;
    return found;
}

static void add_modules(const Repository *repository, const char *commit, const Point *point, Strv *modules) {
    CLEANUP(buffer_done) Buffer entries = { 0 };

    /* With -d, submodules are listed but files are not. */
    (void) succeeds(repository, &entries, "ls-tree", "-r", "-d", "-z", commit);
    for (size_t at = 0; at < entries.size; at += strlen(entries.data + at) + 1) {
        const char *id = startswith(entries.data + at, MODULE_ENTRY), *name = id ? strchr(id, '\t') : NULL;
        if (!name || strchr(name, '='))
            continue;
        AUTO_FREE char *path =
            xasprintf("%s%s%s", repository->path, repository->path[0] ? "/" : "", name + 1);
        AUTO_FREE char *named = xstrndup(id, (size_t) (name - id));
        const char *chosen = env_get(&point->pins, path) ?: named;
        const Repository module = repository_module(repository, path);

        env_set(modules, path, chosen);
        if (repository_has(&module, chosen))
            add_modules(&module, chosen, point, modules);
    }
}

Strv point_modules(const Repository *repository, const Point *point) {
    Strv modules = { 0 };
    add_modules(repository, point->commit.name, point, &modules);
    return modules;
}

static char *read_file(const Repository *repository, const Point *point, const Strv *modules,
                       const char *path) {
    CLEANUP(buffer_done) Buffer contents = { 0 };
    AUTO_FREE char *home = xstrdup("");
    const char *commit = point->commit.name, *within = path;

    STRV_FOREACH (module, modules) {
        AUTO_FREE char *folder = xstrndup(module, strcspn(module, "="));
        if (startswith(path, folder) && path[strlen(folder)] == '/') {
            commit = module + strlen(folder) + 1;
            within = path + strlen(folder) + 1;
            str_replace(&home, TAKE(folder));
        }
    }
    const Repository holder = repository_module(repository, home);
    AUTO_FREE char *object = xasprintf("%s:%s", commit, within);
    return succeeds(&holder, &contents, "cat-file", "blob", object) ? buffer_take(&contents) : NULL;
}

char *point_read_source(const Repository *repository, const Point *point, const char *file, char **ret_path) {
    CLEANUP(strv_done) Strv modules = point_modules(repository, point);
    AUTO_FREE char *whole = path_join("/", file);
    /* Our own checkouts lie at the same path below a scratch directory. */
    const char *top = strstr(whole, repository->top);
    const char *start = top ? top + strlen(repository->top) : whole;

    for (const char *slash = strchr(start, '/'); slash; slash = strchr(slash + 1, '/')) {
        char *contents = read_file(repository, point, &modules, slash + 1);
        if (contents) {
            *ret_path = xstrdup(slash + 1);
            return contents;
        }
    }
    return NULL;
}

static bool has_word(const Repository *repository, const char *commit, const char *word) {
    /* A changelog may remember a name that the code has lost. */
    return succeeds(repository, NULL, "grep", "--quiet", "-I", "--word-regexp", "--fixed-strings", "-e", word,
                    commit, "--", ":!*.md", ":!*.txt", ":!*.rst", ":!*[Cc]hange[Ll]og*", ":!*CHANGE*",
                    ":!*NEWS*");
}

bool point_has_word(const Repository *repository, const Point *point, const char *word) {
    CLEANUP(strv_done) Strv modules = point_modules(repository, point);

    STRV_FOREACH (entry, &modules) {
        AUTO_FREE char *path = xstrndup(entry, strcspn(entry, "="));
        const Repository module = repository_module(repository, path);
        if (has_word(&module, entry + strlen(path) + 1, word))
            return true;
    }
    return has_word(repository, point->commit.name, word);
}
