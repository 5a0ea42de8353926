/* Regions of unreached code as the user reads of them: by function, file and line. */
#pragma once

#include "symbolize.h"
#include "unreached.h"

typedef struct Regions {
    json_t *totals;
    json_t *blockers, *uncalled, *indirect; /* arrays, the largest first */
} Regions;

/* Describes up to limit of each kind, or with 0 all. Adds a sentence to notes for what it cannot know. */
void regions_describe(Regions *regions, const Results *results, const Symbolizer *symbolizer, size_t limit,
                      Strv *notes);
void regions_done(Regions *regions);
