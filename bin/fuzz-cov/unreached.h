/* Why each unreached edge is unreached. */
#pragma once

#include "base/list.h"
#include "base/strv.h"
#include "results.h"

typedef enum Reason {
    REASON_BLOCKED,  /* it lies behind a branch that inputs reach and never take */
    REASON_INDIRECT, /* only a pointer leads to it */
    REASON_UNCALLED, /* nothing leads to it from the harness */
    REASON_STARTUP,  /* constructors and the like lead to it, which no input runs */
    REASON_OTHER,    /* exceptions or other targets lead to it, or we know of no code for it */
    REASON_COUNT,
} Reason;

enum {
    PLACE_TRIES = 6
};

/* An address, and after it some that are near, for when the compiler has given it no line. The rest are 0. */
typedef struct Place {
    uint64_t addresses[PLACE_TRIES];
} Place;

/* Unreached code with one way in. No edge is in two regions. */
typedef struct Region {
    uint32_t module;
    Place place;    /* of the blocking branch, or else of the function */
    Place next;     /* of the first code behind a blocker */
    uint64_t input; /* input_key() of an input that reaches a blocker, or 0 */
    int64_t edges;
    int64_t shared_edges;   /* those to which other regions lead too */
    int64_t indirect_calls; /* in it */
} Region;

typedef LIST_OF(Region) RegionList;

/* A count that is not known is ABSENT. */
typedef struct Unreached {
    int64_t edges[REASON_COUNT];
    RegionList regions[REASON_COUNT]; /* the largest first */
    int64_t indirect_calls;           /* in code that ran */
} Unreached;

/* Gives what can be known, and adds a sentence to notes if that is not all. */
void unreached_find(Unreached *unreached, const Results *results, Strv *notes);
void unreached_done(Unreached *unreached);
