/* What a tracker is told of a bug. */
#pragma once

#include "writeup/writeup.h"

/* The first text of the issue. The caller frees it. */
char *news_issue_body(const Writeup *writeup);

/* What has happened to the bug, oldest first, as pairs: a key that names it for good, and a comment. */
Strv news_of(const Bug *bug);

/* Whether the key is that of a bug's coming back, or of its fix. */
bool news_is_regression(const char *key);
bool news_is_fix(const char *key);
