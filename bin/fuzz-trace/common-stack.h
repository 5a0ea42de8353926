/* What many samples of one stack have in common: the frames that have not returned. */
#pragma once

#include "unwinder.h"

typedef struct CommonStack {
    /* In every sample, each of these frames but the last was in the same call, and the last was in the
     * same function. */
    Backtrace stack;
    /* The same holds for the first depth scopes of the last frame. place is the lowest line at which that
     * frame was seen, which is taken for the head of the loop. */
    const Location *place;
    size_t depth;
} CommonStack;

/* Starts from a sample that is not empty. */
CommonStack common_stack_start(const Backtrace *sample);
void common_stack_done(CommonStack *common);

/* Whether the sample was taken from the same stack, and reaches its outermost frame. */
bool common_stack_matches(const CommonStack *common, const Backtrace *sample);

/* Takes in a sample that matches. Returns whether it shows that a frame has returned. */
bool common_stack_add(CommonStack *common, const Backtrace *sample);

/* Appends the frames, if there are any. */
void common_stack_print(const CommonStack *common, Buffer *out);
