/* Which later commits may have removed a bug, or brought it back. */
#pragma once

#include "repository.h"
#include "search.h"
#include "signature/signature.h"

enum {
    SUSPICION_FILE = 1, /* it changes a file that the turn has changed, or the one that fails */
    SUSPICION_LINES,    /* it adds or removes a line that the turn did, or one that leads to the failure */
    SUSPICION_REVERT,
};

/* The lines of the failing function up to the one that fails, and likewise those of its callers. Each range
 * is an option for git log, -LFIRST,LAST:FILE. */
Strv failing_lines_of(const Repository *repository, const Point *point, const Signature *signature);

/* Sets the suspicion of the commits that are newer than the bounds. commits are those of the line, and
 * failing is of the newest of them. */
void suspects_mark(const Repository *repository, const Strv *commits, Line *line, const Strv *failing);
