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
int query_blockers(const Options *options, const Coverage *coverage);
int query_report(const Options *options, const Coverage *coverage);

void coverage_done(Coverage *coverage);

/* Silent unless the engine is known to have counters that the results lack. */
void warn_of_unseen(const Results *results);

/* Adds a sentence for each module that has Go's counters. */
void note_go_counters(const Results *results, Strv *notes);

/* Sets total_KEY and measured_KEY. */
void put_covered(json_t *object, const char *key, Covered covered);

/* The rows of the queries files and functions. */
json_t *file_row(const SourceFile *file);
json_t *function_row(const SourceFunction *function);

/* Its name, and its file and line if they are known. */
json_t *function_json(const SourceFunction *function);
char *function_place(const SourceFunction *function);
