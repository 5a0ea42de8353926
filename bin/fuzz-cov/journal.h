/* The inputs that have been measured: a file that only grows, with a line "SHA256 HUNG NAME" for each. */
#pragma once

#include "base/buffer.h"
#include "digest/digest.h"

typedef struct JournalEntry {
    const char *sha256;
    int64_t hung_after; /* the timeout that it ran into; 0 if it has tables */
    const char *name;
} JournalEntry;

void journal_format(const JournalEntry *entry, Buffer *lines);

/* Shows each entry to visit(), and passes over what a kill has left of one. A missing file is empty. */
int journal_read(const char *path, void (*visit)(void *context, const JournalEntry *entry), void *context);

int journal_append(const char *path, const Buffer *lines);

/* A number for each input, in 16 bytes. Start it as { 0 }. */
typedef struct InputIndex {
    struct IndexSlot *slots;
    size_t count, capacity;
} InputIndex;

/* The number of that input, which is ABSENT at first. The pointer lasts until the next call. */
int64_t *index_at(InputIndex *index, const char *sha256);
void index_done(InputIndex *index);
