#include "base/text.h"
#include "update.h"

/* Returns what git printed, without its last newline, or NULL if it failed. */
static char *ask_git(Work *work, const char *const *arguments) {
    CLEANUP(strv_done) Strv command = { 0 };
    CLEANUP(buffer_done) Buffer said = { 0 };

    /* Not even the index is to change. */
    strv_add_all(&command, "git", "--no-optional-locks");
    strv_add_array(&command, arguments);
    if (step_capture(work->owner, work->folder, &command, &said, NULL) != 0)
        return NULL;
    return xstrndup(buffer_text(&said), said.size - (said.size > 0));
}

static int find_owner(Work *work) {
    const int r = owner_find(work->folder, &work->owner);
    if (r == -EXDEV)
        return error_set(&work->error, r,
                         "%s: %s leads through a link that its owner did not make; name the real folder",
                         work->source->origin, work->folder);
    if (r < 0)
        return error_set(&work->error, r,
                         "%s: cannot run commands in %s: %m; name the project's folder in checkout:",
                         work->source->origin, work->folder);
    if (work->owner.uid != geteuid() && geteuid() != 0)
        return error_set(&work->error, -EPERM, "%s is another user's; run this as its owner, or as root",
                         work->folder);
    return 0;
}

int checkout_examine(Work *work) {
    const int r = find_owner(work);
    if (r < 0)
        return r;

    AUTO_FREE char *commit = ask_git(work, (const char *const[]){ "rev-parse", "--verify", "HEAD", NULL });
    AUTO_FREE char *changes =
        ask_git(work, (const char *const[]){ "status", "--porcelain", "--untracked-files=no", NULL });

    work->dirty = changes && changes[0] != '\0';
    const bool is_commit = commit && commit[0] != '\0' && commit[strspn(commit, "0123456789abcdef")] == '\0';
    str_replace(&work->revision, is_commit ? xasprintf("%s%s", commit, work->dirty ? "-dirty" : "") : NULL);
    return 0;
}
