/* Running a project's own commands, such as its build, in its folder. */
#pragma once

#include "base/user.h"
#include "process/child.h"

#define BUILD_TIMEOUT_DEFAULT (2 * HOUR)

/* Where and how they run. Only directory is needed. */
typedef struct Workspace {
    const char *directory;
    const Owner *owner; /* root runs them as this user; NULL for ourselves */
    int signals;        /* as in ChildOptions */
    int64_t timeout;    /* for each command; by default BUILD_TIMEOUT_DEFAULT */
    int64_t cores;      /* 0 for all */
    bool no_cache;      /* sets FUZZPIPE_NO_CACHE */
    Sink log;           /* takes both streams; without it, they go to our standard error */
} Workspace;

/* Runs one to its end, and kills what it leaves running. Leading words like CC=clang set variables. Fails as
 * child_check() does. */
int workspace_run(const Workspace *workspace, const Strv *command, Error *error);

/* For a command whose answer is wanted. Its streams go to out and err, which may be the same or NULL. */
ChildEnd workspace_capture(const Workspace *workspace, const Strv *command, Buffer *out, Buffer *err);

/* The last line of a log that holds more than blanks, for the caller to free. */
char *workspace_last_line(const Buffer *log);
