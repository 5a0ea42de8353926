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

/* Calls visit() for each entry, and skips a line that a kill has cut short. A missing file is empty. */
int journal_read(const char *path, void (*visit)(void *context, const JournalEntry *entry), void *context);

int journal_append(const char *path, const Buffer *lines);
