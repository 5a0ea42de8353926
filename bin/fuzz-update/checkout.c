#include "base/text.h"
#include "update.h"

/* Returns what git printed, without its last newline, or NULL if it failed. */
static char *ask_git(Work *work, const char *const *arguments) {
    CLEANUP(strv_done) Strv command = { 0 };
    CLEANUP(buffer_done) Buffer said = { 0 };

    /* Not even the index is to change. */
    strv_add_all(&command, "git", "--no-optional-locks");
    strv_add_array(&command, arguments);
    if (step_capture(work, work->folder, &command, &said) != 0)
        return NULL;
    return xstrndup(buffer_text(&said), said.size - (said.size > 0));
}

void checkout_examine(Work *work) {
    AUTO_FREE char *commit = ask_git(work, (const char *const[]){ "rev-parse", "--verify", "HEAD", NULL });
    AUTO_FREE char *changes =
        ask_git(work, (const char *const[]){ "status", "--porcelain", "--untracked-files=no", NULL });

    work->dirty = changes && changes[0] != '\0';
    const bool is_commit = commit && commit[0] != '\0' && commit[strspn(commit, "0123456789abcdef")] == '\0';
    str_replace(&work->revision, is_commit ? xasprintf("%s%s", commit, work->dirty ? "-dirty" : "") : NULL);
}
