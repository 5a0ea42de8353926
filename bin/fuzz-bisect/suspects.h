/* Which later commits may have removed a bug, or brought it back. */
#pragma once

#include "repository.h"
#include "search.h"

enum {
    SUSPICION_FILE = 1, /* it changes a file that the turn has changed, or the one that fails */
    SUSPICION_LINES,    /* it adds or removes a line that the turn did, or one just above the failure */
};

/* Sets the suspicion of the commits that are newer than the bounds. commits are those of the line. file and
 * line_number say where the newest of them fails, from the top of repository; file may be NULL. */
void suspects_mark(const Repository *repository, const Strv *commits, Line *line, const char *file,
                   int64_t line_number);
