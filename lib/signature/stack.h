/* One of a report's stacks, once the owners of its frames are known. */
#pragma once

#include "signature/report.h"

enum {
    HANDLER_FRAMES = 3 /* those of libFuzzer's signal handler, above the C library's */
};

/* The deepest frame comes first. */
typedef struct Stack {
    const Frame *at;
    const Frame *end;
} Stack;

/* number counts from 1. */
Stack stack_of(const Report *report, unsigned number);

/* Consumes frames up to and including the next own one. NULL if there is none. */
const Frame *stack_take_own(Stack *stack);

const Frame *stack_first_own(Stack stack);

/* Without libFuzzer's nameless frames, which differ between fuzzing and a replay. */
Stack stack_without_engine(Stack stack);
