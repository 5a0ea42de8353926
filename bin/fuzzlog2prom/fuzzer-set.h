/* The fuzzers whose lines are mixed in one stream, and the target that each stands for. */
#pragma once

#include "fuzzer.h"

enum {
    FUZZERS_MAX = 256
};

/* Start it as { .target, .events }. */
typedef struct FuzzerSet {
    const char *target; /* borrowed; names the fuzzer of a stream that has only one; may be NULL */
    Buffer *events;     /* as in Fuzzer */
    Fuzzer *items[FUZZERS_MAX];
    size_t count;
    bool overflowed;
    uint8_t index_cache[1024]; /* by a hash of the key, where its fuzzer was last found */
} FuzzerSet;

/* Finds or adds the fuzzer with that key, and calls a new one name if no other has that name.
 * A full set drops a fuzzer that has shown no engine; without one, it returns NULL. */
Fuzzer *fuzzer_set_get(FuzzerSet *set, Span key, Span name);

/* Forgets the fuzzer without a key. */
void fuzzer_set_drop_unnamed(FuzzerSet *set);

/* Gives each fuzzer its target. Call it when one has first shown an engine. */
void fuzzer_set_assign_targets(FuzzerSet *set);

/* Forgets all fuzzers. */
void fuzzer_set_clear(FuzzerSet *set);
