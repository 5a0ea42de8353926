/* Guesses from its name whether a function is a helper, such as die() or xmalloc(): one that fails or
 * allocates on behalf of its caller. A wrong guess may split a bug, and never merges two. */
#pragma once

#include "signature/frame.h"

typedef enum HelperRole {
    HELPER_FAILING,    /* die(), Logger::flush() */
    HELPER_ALLOCATING, /* xmalloc(), Arena::grow() */
} HelperRole;

/* Whether the last word of the function's name shows that role. */
bool frame_has_role(const Frame *frame, HelperRole role);

/* A weaker guess: whether any word of the function's name, or of its file's name, suggests that role. */
bool frame_may_have_role(const Frame *frame, HelperRole role);

/* Whether the function has either role, or its name ends in a word such as "check" or "free". */
bool frame_is_helper(const Frame *frame);
