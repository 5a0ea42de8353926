/* Writes a directory of results. Each file appears whole, by a rename. An input goes into the
 * journal only after its tables and the totals that hold it, so a kill loses some work but leaves no wrong
 * result. */
#pragma once

#include <stdbool.h>

#include "input-index.h"
#include "journal.h"
#include "results.h"
#include "tables.h"

typedef struct Store {
    Results results;
    int lock;
    bool per_input;   /* it keeps a table for each input */
    InputIndex known; /* each input's hung_after, or CLAIMED */
    Buffer unsaved;   /* lines for the journal */
} Store;

/* Makes the directory if need be, and locks it. Start store as { .lock = -1 }. */
int store_open(Store *store, const char *path, bool per_input, Error *error);

/* Takes the tables of a process that has just started, and how many of its counters they lack.
 * Returns 1 if the results were of another build and have been removed, else 0, or a negative errno. */
int store_begin(Store *store, const Tables *tables, int64_t unseen, Error *error);

/* Whether a process that has just started is of the build that the results are of. */
bool store_matches(const Store *store, const Tables *tables);

/* Returns whether the input is yet to be measured. It returns true at most once for each input. */
bool store_claim(Store *store, const char *sha256, int64_t timeout);

/* tables is NULL for an input that hung. */
int store_add(Store *store, const JournalEntry *entry, const Tables *tables, Error *error);

/* Writes the totals and the journal, if anything has been added. */
int store_save(Store *store, Error *error);

void store_done(Store *store);
