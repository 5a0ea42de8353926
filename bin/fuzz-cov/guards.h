/* An AFL++ build has no PC table, so an edge is found by the instruction that names its guard.
 *
 * Most guards stand for a block. A choice between two values that needs no branch, as in a ? b : c, has a
 * guard for each. Up to AFL++ 4.07, those were numbered one too high, so that the last choice of a function
 * counts with the first guard of the next. */
#pragma once

#include "decode.h"
#include "elf-image.h"

typedef struct Choice {
    uint64_t address;
    uint32_t edge;
} Choice;

typedef struct Guards {
    EdgePlace *places; /* an ambiguous guard has none */
    bool *ambiguous;   /* for each guard, whether both a block and another function's choice count with it */
    LIST_OF(Choice) choices; /* by address; each edge at most once, and none that is ambiguous */
} Guards;

/* As decode_function(). But where the code has AFL++'s runtime count for it, as Zig's and Rust's does, the
 * instruction that passes a guard counts as accessing it. */
void guards_decode_function(const Code *code, const ElfImage *image, const CodeFunction *function,
                            InstructionList *list);

void guards_find(Guards *guards, const Code *code, const ElfImage *image);
void guards_done(Guards *guards);

/* Just the places, which the caller frees; or NULL if the image's code cannot be decoded. */
EdgePlace *guards_find_places(const ElfImage *image);
