/* What tells one bug from others, and how frames and places become part of it. */
#pragma once

#include "base/buffer.h"
#include "signature/stack.h"

typedef struct Key {
    Buffer text;      /* the id is its digest */
    Buffer title;     /* says the same to a person */
    Buffer positions; /* exactly where, in this build; empty if the report does not say */
    Place place;
    bool weak;
    bool per_target; /* the text does not tell one target's bug from another's */
} Key;

void key_add(Key *key, Span field);

void key_add_number(Key *key, int64_t number);

void key_add_position(Key *key, const Frame *frame);

void key_add_function(Key *key, const Frame *frame, const char *preposition);

void key_add_place(Key *key, Place place);

/* Nothing says which of these frames are the runtime's, so all of them count. */
void key_add_offsets(Key *key, Stack stack);

/* Adds the first own frame with the unknown ones below it, and consumes them. Returns NULL, having added
 * offsets, if there is none. */
const Frame *key_add_first_own(Key *key, Stack *stack);

void key_done(Key *key);
