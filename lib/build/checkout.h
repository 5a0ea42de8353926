/* The git checkout in a workspace.
 *
 * A git hook sets variables such as GIT_DIR, which would point git, and any build that calls it, at the
 * hook's own repository. checkout_make() and checkout_head() remove those from this process's environment. */
#pragma once

#include "build/workspace.h"

typedef struct Commit {
    char name[64 + 1]; /* SHA-1 or SHA-256, in hexadecimal */
    int64_t time;
} Commit;

/* Replaces the workspace's directory with a checkout of ref, which must have passed ref_is_valid(), and of
 * its submodules. */
int checkout_make(const Workspace *workspace, const char *repository, const char *ref, Commit *ret_commit,
                  Error *error);

/* The commit that is checked out. Fails where there is none, or no git. */
int checkout_head(const Workspace *workspace, Commit *ret_commit, Error *error);

/* The top folder of the checkout, and the commit with which its history begins. Either is NULL if git does
 * not tell. The caller frees them. */
char *checkout_top(const Workspace *workspace);
char *checkout_first_commit(const Workspace *workspace);

/* Whether tracked files are known to have changes. */
bool checkout_is_dirty(const Workspace *workspace);

/* Runs git, whose first argument names it in a message. If it exits with an error, this returns -EIO with the
 * first line of what it said. out may be NULL. */
int git_run(const Workspace *workspace, Buffer *out, Error *error, const char *const *arguments);
#define git(workspace, out, error, ...)                                                                      \
    git_run(workspace, out, error, (const char *const[]){ __VA_ARGS__, NULL })

/* What git prints, trimmed, for the caller to free. NULL if that is nothing, or git fails. */
char *git_answer(const Workspace *workspace, const char *const *arguments);
#define git_ask(workspace, ...) git_answer(workspace, (const char *const[]){ __VA_ARGS__, NULL })
