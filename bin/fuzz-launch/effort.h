/* Measures what an attempt finds, as it runs. */
#pragma once

#include "policy/yield.h"

enum {
    GROWTH_POINTS = 128
};

/* The edges that an engine has counted, at times ever further apart. Start it as { 0 }. */
typedef struct Growth {
    struct {
        int64_t time; /* since the attempt's start */
        int64_t edges;
    } points[GROWTH_POINTS];
    size_t count;
    bool estimated; /* the points are of edges_of_inputs() */
} Growth;

/* What so many inputs of a corpus stand for, where there is no count of edges. */
int64_t edges_of_inputs(int64_t inputs);

/* The first count must be that of the whole corpus. One that is no higher than the last is ignored. */
void growth_note(Growth *growth, int64_t time, int64_t edges);

/* When it came so near to its last count that the rest is no more than a plateau's growth. */
int64_t growth_levelled_at(const Growth *growth);

/* Fills in edges, new_edges and late_edges of an effort that has its run_time, variant and mode. history is
 * that of its build. new_inputs, or ABSENT, stands in where the engine has counted no edges. */
void effort_count_edges(Effort *effort, const Growth *growth, int64_t new_inputs, const History *history);
