/* What a target may be called. Its name becomes part of a unit's, a container's and a directory's. */
#pragma once

#include <stdbool.h>

/* Completes "use ..." in a message. */
#define TARGET_NAME_FORM "up to 128 of A-Z a-z 0-9 _ . -, not starting with . or -, and not all digits"

bool target_name_is_valid(const char *name);

/* The same for a variant, which is one of several builds of a target. */
#define VARIANT_NAME_FORM "up to 32 of A-Z a-z 0-9 _ . -, not starting with . or -, and not all digits"

bool variant_name_is_valid(const char *name);

/* A valid name that is as close to text as can be, for the caller to free. */
char *target_name_from(const char *text);

/* A copy of text in which $TARGET and ${TARGET} have become name, for the caller to free. */
char *target_name_expand(const char *text, const char *name);

/* The same for $VARIABLE and ${VARIABLE}. */
char *variable_expand(const char *text, const char *variable, const char *value);
