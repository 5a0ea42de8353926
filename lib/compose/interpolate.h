/* Compose's $NAME and ${NAME...}. */
#pragma once

#include "base/error.h"
#include "base/strv.h"

enum {
    INTERPOLATED_SIZE_MAX = 128 * 1024, /* what the kernel lets one variable or argument hold */
    INTERPOLATION_DEPTH_MAX = 32,
};

/* A name is looked up in first, and failing that in second, which may be NULL. */
typedef struct Variables {
    const Strv *first, *second;
} Variables;

/* Expands text, which stands at FILE:LINE. A variable that is unset and has no default adds a
 * warning. No message holds a value. */
int interpolate(const char *text, const Variables *variables, const char *file, unsigned line,
                char **ret_text, Strv *warnings, Error *error);
