/* Results in terms of source code. An edge belongs to the line at which its block begins, to the
 * line of each call through which that was inlined, and to the first line of each of those functions. */
#pragma once

#include <stdio.h>

#include "base/buffer.h"
#include "event/json.h"
#include "symbolize.h"

typedef struct Covered {
    int64_t all, reached;
} Covered;

/* Copies of one function, inlined or in several modules, count as one. */
typedef struct SourceFunction {
    const char *file; /* "" if it is not known */
    const char *name;
    int64_t line;
    Covered edges;
    bool inlined;     /* somewhere, so it may also have run in a copy that has no edge */
    size_t last_edge; /* SourceMap.serial of the last edge counted, so that none counts twice */
} SourceFunction;

/* One edge at one line. */
typedef struct SourceSite {
    const char *file;
    uint32_t line;
    uint32_t module, edge;
    bool reached;
    bool innermost; /* it is the edge's own line, and not that of a call or a function */
} SourceSite;

typedef struct SourceFunctionList {
    SourceFunction *items;
    size_t count;
} SourceFunctionList;

typedef struct SourceSiteList {
    SourceSite *items;
    size_t count;
} SourceSiteList;

/* Start it as { 0 }. */
typedef struct SourceMap {
    SourceFunctionList functions; /* by file and name */
    SourceSiteList sites;         /* by file and line */
    Strv warnings;

    json_t *texts, *function_index;
    size_t serial;
} SourceMap;

/* Fails unless some function has a name. Each module that lacks something gets a warning. */
int source_map_load(SourceMap *source, const Results *results, const Symbolizer *symbolizer, Error *error);

/* The steps of source_map_load(): add llvm-symbolizer's JSON answer for each edge, and then sort. */
void source_map_add(SourceMap *source, const char *answer, SourceSite edge);
void source_map_finish(SourceMap *source);

void source_map_done(SourceMap *source);

int source_function_compare(const void *a, const void *b);
int source_site_compare(const void *a, const void *b);

/* Takes the sites of one line from *at, and returns whether any was reached. */
bool source_map_next_line(const SourceMap *source, const SourceSite **at);

/* What one file holds. Start it as { 0 }. */
typedef struct SourceFile {
    const char *path;
    const SourceFunction *functions, *functions_end;
    const SourceSite *sites, *sites_end;
    Covered edge_count, line_count, function_count;
} SourceFile;

/* Moves on to the next file that has lines, and returns false after the last. */
bool source_map_next_file(const SourceMap *source, SourceFile *file);

/* Appends a tracefile of lcov(1). Names should be mangled, since a comma in one has to be replaced. */
void source_map_format_lcov(const SourceMap *source, Buffer *out);
