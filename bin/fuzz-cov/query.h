#pragma once

#include "options.h"

typedef struct Coverage {
    Results results;
    SourceMap source;
} Coverage;

typedef enum Depth {
    DEPTH_EDGES,
    DEPTH_FUNCTIONS,
    DEPTH_LINES,
} Depth;

/* Each returns the exit status. */
int coverage_load(Coverage *coverage, const char *directory, Depth depth, const Symbolizer *symbolizer);
int query_inputs(const Options *options, const Coverage *coverage);
int query_diff(const Options *options, const Coverage *old);

void coverage_done(Coverage *coverage);

/* Silent unless the engine is known to have counters that the results lack. */
void warn_of_unseen(const Results *results);

/* Its name, and its file and line if they are known. */
json_t *function_json(const SourceFunction *function);
char *function_place(const SourceFunction *function);
