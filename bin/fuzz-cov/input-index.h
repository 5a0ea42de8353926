/* A hash table from an input's SHA-256 to a number, with slots of 16 bytes. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Start it as { 0 }. */
typedef struct InputIndex {
    struct IndexSlot *slots;
    size_t count, capacity;
} InputIndex;

/* What stands for an input: 64 bits of its digest, and never 0 or 1. */
uint64_t input_key(const char *sha256);

/* The number of that input, which is ABSENT at first. The pointer lasts until the next call. */
int64_t *input_index_at(InputIndex *index, const char *sha256);
void input_index_done(InputIndex *index);
