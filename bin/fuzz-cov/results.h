/* A directory of results, as fuzz-cov(1) describes it, and the modules that it knows. */
#pragma once

#include <stdbool.h>

#include "elf-image.h"

#define RESULTS_INPUTS "inputs"
#define RESULTS_BY_MODULE "by-module"
#define RESULTS_TOTAL "total.cov"
#define RESULTS_OWN ".fuzz-cov"
#define RESULTS_MANIFEST RESULTS_OWN "/modules.json"
#define RESULTS_JOURNAL RESULTS_OWN "/journal"
#define RESULTS_UNSEEN RESULTS_OWN "/unseen"
#define RESULTS_TARGET RESULTS_OWN "/target"
#define RESULTS_BUILD RESULTS_OWN "/build" /* for each module, ID.elf, ID.pcs and MODULE.cov.first */

/* In Module.first, for an edge that no input has reached but that ran before the first input. */
#define RAN_AT_START UINT64_C(1)

typedef struct Module {
    char *file; /* MODULE.cov */
    char *path; /* where it was last loaded from */
    char *id;
    bool late; /* it is loaded by an input, and not at the start */
    size_t edges;
    size_t go_edges; /* how many of those are Go's, and so have no place in the source */
    uint8_t *total;  /* 1 for each edge that any input has reached */
    uint64_t *first; /* for each edge, input_key() of the first input that reached it; 0 if none is known */
} Module;

typedef struct Results {
    char *path;
    Module *modules; /* by file */
    size_t count;
    int64_t unseen; /* the engine's counters that are in no module; ABSENT if it has not said */
    char *target;   /* the value of FUZZ as it was measured, or NULL */
} Results;

/* Reads the modules and their totals. -ENOENT if there are none, -EBADMSG if they are damaged.
 * Sets results->path in any case. */
int results_load(const char *path, Results *results, Error *error);

void results_forget_modules(Results *results);
void results_done(Results *results);

/* The path of something in the directory. */
char *results_path(const Results *results, const char *format, ...) PRINTF(2, 3);

/* The path of an ELF file that holds the module as it was measured. */
char *results_object(const Results *results, const Module *module);

/* The module's PC table, for the caller to free; NULL if it has none. */
EdgePlace *results_places(const Results *results, const Module *module);

/* What RESULTS_MANIFEST is to hold. */
char *results_manifest(const Results *results);

/* How many edges of the module have been reached. */
size_t module_reached(const Module *module);
