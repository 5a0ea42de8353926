/* A bug's key is the text that tells it from other bugs. These functions add frames and places to it. */
#pragma once

#include "base/buffer.h"
#include "signature/stack.h"

typedef struct BugKey {
    Buffer text;      /* the id is its digest */
    Buffer title;     /* says the same to a person */
    Buffer positions; /* the exact lines and offsets in this build; empty if the report has none */
    Strv functions;   /* the names in the text */
    Place place;      /* the file and line to show for the bug */
    bool weak;        /* the report said too little, so the bug may get other ids too */
    bool per_target;  /* the text could be any target's, so the target's name is added to it */
} BugKey;

void key_add(BugKey *key, Span field);

void key_add_number(BugKey *key, int64_t number);

/* Adds to the positions only, and so not to the id. frame may be NULL. */
void key_add_position(BugKey *key, const Frame *frame);

/* The title gets the function's name after preposition, unless that is NULL. */
void key_add_function(BugKey *key, const Frame *frame, const char *preposition);

void key_add_place(BugKey *key, Place place);

/* For a stack with no own frame. Adds each frame that is not known to be the runtime's, by its name or its
 * offset, and marks the key as weak. */
void key_add_offsets(BugKey *key, Stack stack);

/* Adds the first own frame and the unknown frames between it and the failure, and consumes them. Returns the
 * own frame. If there is none, calls key_add_offsets() and returns NULL. */
const Frame *key_add_first_own(BugKey *key, Stack *stack);

void key_done(BugKey *key);
