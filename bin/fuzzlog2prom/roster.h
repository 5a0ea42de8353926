/* The writers in a stream, and the target that each stands for. */
#pragma once

#include "fuzzer.h"

enum {
    ROSTER_MAX = 256
};

/* Start it as { .target, .events }. */
typedef struct Roster {
    const char *target; /* borrowed; names the fuzzer of a stream that has only one; may be NULL */
    Buffer *events;     /* as in Fuzzer */
    Fuzzer *fuzzers[ROSTER_MAX];
    size_t count;
    bool overflowed;
    uint8_t hints[1024]; /* by a hash of the key, where its fuzzer was last found */
} Roster;

/* Finds or adds the writer with that key, and calls a new one name if no other has that name.
 * A full roster drops a writer that has shown no engine; without one, it returns NULL. */
Fuzzer *roster_get(Roster *roster, Span key, Span name);

/* Forgets the writer without a key. */
void roster_drop_unnamed(Roster *roster);

/* Gives each writer its target. Call it when one has first shown an engine. */
void roster_assign_targets(Roster *roster);

/* Forgets all writers. */
void roster_clear(Roster *roster);
