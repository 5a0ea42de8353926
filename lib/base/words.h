/* A command that was written as one string. */
#pragma once

#include "base/strv.h"

/* Splits text into words as Compose does: quotes group, a backslash escapes, and nothing is expanded.
 * Stops before an unquoted ; & | < or >, and sets ret_rest to that, or to the end of text.
 * -EINVAL for an open quote, a last backslash, or parentheses that only a shell would understand. */
int words_split(const char *text, Strv *ret_words, const char **ret_rest);
