#include "checkout.h"

#include "base/file.h"
#include "base/input.h"
#include "base/path.h"
#include "base/text.h"
#include "child.h"
#include "round/ref.h"

/* Fails with the first line of git's complaint. */
static int git_run(const char *directory, Buffer *out, Error *error, const char *const *arguments) {
    CLEANUP(strv_done) Strv argv = { 0 };
    CLEANUP(buffer_done) Buffer said = { 0 };

    strv_add(&argv, "git");
    strv_add_array(&argv, arguments);
    const int status =
        child_run(&(Child){ .argv = &argv, .directory = directory, .out = out, .err = &said }, error);
    if (status == -ENOENT)
        return error_set(error, status, "git is missing; install it");
    if (status <= 0)
        return status;
    const char *text = strstr(buffer_text(&said), "fatal: ") ?: buffer_text(&said);
    return error_set(error, -EIO, "git %s: %.*s", arguments[0], (int) strcspn(text, "\n"), text);
}

#define git(directory, out, error, ...)                                                                      \
    git_run(directory, out, error, (const char *const[]){ __VA_ARGS__, NULL })

/* Under a hook these are set, and would turn our commands on the caller's own repository. */
static int forget_own_repository(const char *directory, Error *error) {
    CLEANUP(buffer_done) Buffer names = { 0 };

    const int r = git(directory, &names, error, "rev-parse", "--local-env-vars");
    for (char *rest = names.data; rest;) {
        const char *name = strsep(&rest, "\n");
        if (!startswith(name, "GIT_CONFIG"))
            (void) unsetenv(name);
    }
    (void) setenv("GIT_TERMINAL_PROMPT", "0", 1);
    return r;
}

/* No server resolves a short commit, and some give out only the tips of their refs. */
static int fetch(const char *ref, const char *directory, Error *error) {
    const bool may_be_commit = ref[strspn(ref, "0123456789abcdefABCDEF")] == '\0';
    AUTO_FREE char *commit = xasprintf("%s^{commit}", ref);
    CLEANUP(buffer_done) Buffer name = { 0 };

    int r = git(directory, NULL, error, "fetch", "-q", "--depth=1", "--no-tags", "--", "origin", ref);
    if (r == 0)
        return git(directory, NULL, error, "checkout", "-q", "--detach", "FETCH_HEAD", "--");
    if (r != -EIO || !may_be_commit)
        return r;

    r = git(directory, NULL, error, "fetch", "-q", "--tags", "--", "origin");
    if (r < 0)
        return r;
    r = git(directory, &name, error, "rev-parse", "-q", "--verify", commit);
    if (r == -EIO)
        return error_set(error, -ENOENT, "no branch or tag leads to one such commit");
    return r ?: git(directory, NULL, error, "checkout", "-q", "--detach", input_trim(name.data), "--");
}

static int describe(const char *directory, Commit *ret_commit, Error *error) {
    CLEANUP(buffer_done) Buffer said = { 0 };
    Commit commit = { 0 };

    const int r = git(directory, &said, error, "log", "-1", "--no-show-signature", "--format=%H %cI");
    if (r < 0)
        return r;
    const char *text = buffer_text(&said);
    if (strcspn(text, " ") == ROUND_COMMIT_SIZE)
        memcpy(commit.name, text, ROUND_COMMIT_SIZE);
    if (!commit_is_valid(commit.name) || time_parse(text + ROUND_COMMIT_SIZE + 1, &commit.time) < 0)
        return error_set(error, -EINVAL, "git gives '%.*s', which is no SHA-1 and time",
                         (int) strcspn(text, "\n"), text);
    *ret_commit = commit;
    return 0;
}

int checkout_make(const char *repository, const char *ref, const char *directory, Commit *ret_commit,
                  Error *error) {
    AUTO_FREE char *modules = path_join(directory, ".gitmodules");
    AUTO_FREE char *shown = repository_public(repository);

    int r = directory_remove(directory) ?: directory_make(directory, 0777);
    if (r < 0)
        return error_set(error, r, "cannot make %s afresh: %m", directory);
    r = forget_own_repository(directory, error) ?: git(directory, NULL, error, "init", "-q");
    r = r ?: git(directory, NULL, error, "remote", "add", "--", "origin", repository);
    r = r ?: fetch(ref, directory, error);
    if (r == 0 && input_exists(modules))
        r = git(directory, NULL, error, "submodule", "-q", "update", "--init", "--recursive");
    r = r ?: describe(directory, ret_commit, error);
    if (r < 0 && r != -ECANCELED)
        return error_set(error, r, "cannot check out '%s' of %s: %s", ref, shown, error->message);
    return r;
}
