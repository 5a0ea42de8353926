/* What many samples of one stack have in common: the frames that have not returned. */
#pragma once

#include "unwinder.h"

typedef struct Fold {
    /* In every sample, each of these frames but the last was in the same call, and the last was in the
     * same function. */
    Stack stack;
    /* The same holds for the first depth scopes of the last frame. place is the lowest line at which that
     * frame was seen, which is taken for the head of the loop. */
    const Site *place;
    size_t depth;
} Fold;

/* Starts from a sample that is not empty. */
Fold fold_start(const Stack *sample);
void fold_done(Fold *fold);

/* Whether the sample was taken from the same stack, and reaches its outermost frame. */
bool fold_matches(const Fold *fold, const Stack *sample);

/* Takes in a sample that matches. Returns whether it shows that a frame has returned. */
bool fold_add(Fold *fold, const Stack *sample);

/* Appends the frames, if there are any. */
void fold_print(const Fold *fold, Buffer *out);
