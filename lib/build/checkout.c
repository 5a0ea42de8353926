#include "build/checkout.h"

#include "base/file.h"
#include "base/input.h"
#include "base/path.h"
#include "base/text.h"
#include "process/status.h"
#include "round/ref.h"

int git_run(const Workspace *workspace, Buffer *out, Error *error, const char *const *arguments) {
    CLEANUP(strv_done) Strv argv = { 0 };
    CLEANUP(buffer_done) Buffer printed = { 0 };

    /* Without this option, even git status may write to the index. */
    strv_add_all(&argv, "git", "--no-optional-locks");
    strv_add_array(&argv, arguments);
    const ChildEnd end = workspace_capture(workspace, &argv, out, &printed);
    if (child_status(end) <= 0)
        return child_check(end, "git", error);
    if (end.status == EXIT_NOT_FOUND)
        return error_set(error, -ENOENT, "git is missing; install it");
    const char *text = strstr(buffer_text(&printed), "fatal: ") ?: buffer_text(&printed);
    return error_set(error, -EIO, "git %s: %.*s", arguments[0], (int) strcspn(text, "\n"), text);
}

static int forget_own_repository(const Workspace *workspace, Error *error) {
    CLEANUP(buffer_done) Buffer names = { 0 };

    const int r = git(workspace, &names, error, "rev-parse", "--local-env-vars");
    for (char *rest = names.data; rest;) {
        const char *name = strsep(&rest, "\n");
        if (!startswith(name, "GIT_CONFIG"))
            (void) unsetenv(name);
    }
    return r;
}

/* Tries a shallow fetch first. A commit may need a full one: no server resolves an abbreviated commit, and
 * some give out only the tips of their refs. */
static int fetch(const Workspace *workspace, const char *ref, Error *error) {
    const bool may_be_commit = ref[strspn(ref, "0123456789abcdefABCDEF")] == '\0';
    AUTO_FREE char *commit = xasprintf("%s^{commit}", ref);
    CLEANUP(buffer_done) Buffer name = { 0 };

    int r = git(workspace, NULL, error, "fetch", "-q", "--depth=1", "--no-tags", "--", "origin", ref);
    if (r == 0)
        return git(workspace, NULL, error, "checkout", "-q", "--detach", "FETCH_HEAD", "--");
    if (r != -EIO || !may_be_commit)
        return r;

    r = git(workspace, NULL, error, "fetch", "-q", "--tags", "--", "origin");
    if (r < 0)
        return r;
    r = git(workspace, &name, error, "rev-parse", "-q", "--verify", commit);
    if (r == -EIO)
        return error_set(error, -ENOENT, "no branch or tag leads to one such commit");
    return r ?: git(workspace, NULL, error, "checkout", "-q", "--detach", input_trim(name.data), "--");
}

static int describe_head(const Workspace *workspace, Commit *ret_commit, Error *error) {
    CLEANUP(buffer_done) Buffer printed = { 0 };
    Commit commit = { 0 };

    const int r = git(workspace, &printed, error, "log", "-1", "--no-show-signature", "--format=%H %cI");
    if (r < 0)
        return r;
    const char *text = buffer_text(&printed);
    const size_t size = strspn(text, "0123456789abcdef");
    if (size == 0 || size >= sizeof commit.name || text[size] != ' ' ||
        time_parse(text + size + 1, &commit.time) < 0)
        return error_set(error, -EINVAL, "git gives '%.*s', which is no commit and time",
                         (int) strcspn(text, "\n"), text);
    memcpy(commit.name, text, size);
    *ret_commit = commit;
    return 0;
}

int checkout_head(const Workspace *workspace, Commit *ret_commit, Error *error) {
    const int r = forget_own_repository(workspace, error);
    return r < 0 ? r : describe_head(workspace, ret_commit, error);
}

char *git_answer(const Workspace *workspace, const char *const *arguments) {
    CLEANUP(buffer_done) Buffer printed = { 0 };
    Error ignored;

    if (git_run(workspace, &printed, &ignored, arguments) < 0 || printed.size == 0)
        return NULL;
    return xstrdup(input_trim(printed.data));
}

char *checkout_top(const Workspace *workspace) {
    return git_ask(workspace, "rev-parse", "--show-toplevel");
}

char *checkout_first_commit(const Workspace *workspace) {
    return git_ask(workspace, "rev-list", "--max-parents=0", "--first-parent", "HEAD", "--");
}

bool checkout_is_dirty(const Workspace *workspace) {
    CLEANUP(buffer_done) Buffer changes = { 0 };
    Error ignored;

    return git(workspace, &changes, &ignored, "status", "--porcelain", "--untracked-files=no") == 0 &&
           changes.size > 0;
}

int checkout_make(const Workspace *workspace, const char *repository, const char *ref, Commit *ret_commit,
                  Error *error) {
    AUTO_FREE char *modules = path_join(workspace->directory, ".gitmodules");
    AUTO_FREE char *shown = repository_public(repository);

    int r = directory_remove(workspace->directory);
    if (r == 0)
        r = directory_make(workspace->directory, 0777);
    if (r < 0)
        return error_set(error, r, "cannot make %s afresh: %m", workspace->directory);

    r = forget_own_repository(workspace, error);
    if (r == 0)
        r = git(workspace, NULL, error, "init", "-q");
    if (r == 0)
        r = git(workspace, NULL, error, "remote", "add", "--", "origin", repository);
    if (r == 0)
        r = fetch(workspace, ref, error);
    if (r == 0 && input_exists(modules))
        r = git(workspace, NULL, error, "submodule", "-q", "update", "--init", "--recursive");
    if (r == 0)
        r = describe_head(workspace, ret_commit, error);
    if (r < 0 && r != -ECANCELED)
        return error_set(error, r, "cannot check out '%s' of %s: %s", ref, shown, error->message);
    return r;
}
