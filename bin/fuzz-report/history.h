/* The rounds of each project, with every result tied to the one before it. */
#pragma once

#include "event/json.h"

/* The columns of the table of targets come first, in their order. */
typedef enum Figure {
    FIGURE_NEW_INPUTS,
    FIGURE_CORPUS,
    FIGURE_EDGES,
    FIGURE_SPEED,
    FIGURE_SECONDS,
    FIGURE_MAP_SIZE,
    FIGURE_EXECUTIONS,
    FIGURE_CRASHES,
    FIGURE_TIMEOUTS,
    FIGURE_COUNT,
} Figure;

typedef struct FailureKind {
    Figure figure;
    const char *one, *many, *sample_key;
} FailureKind;

/* It ends with a row that has no name. */
extern const FailureKind failure_kinds[];

typedef struct TargetResult {
    const json_t *json;
    const char *target, *engine;
    const char *variant;               /* the one that the figures are of, or NULL */
    double figures[FIGURE_COUNT];      /* NAN where unknown */
    const struct TargetResult *before; /* this target in the round before, or NULL */
} TargetResult;

typedef struct Round {
    const json_t *json;
    const char *project;
    ShortText name;        /* "Round 7" */
    TargetResult *results; /* by target */
    size_t count;
    const struct Round *before; /* of the same project, or NULL */
    bool newest;                /* of its project */
} Round;

typedef struct History {
    Round *rounds; /* newest first */
    size_t count;
    size_t projects;
} History;

/* Borrows the document, which has passed rounds_check(). */
History history_new(const json_t *document);
void history_done(History *history);

const TargetResult *round_find(const Round *round, const char *target);

/* NULL if there is none. */
const json_t *result_sample(const TargetResult *result, const FailureKind *kind);
bool result_failed(const TargetResult *result, const FailureKind *kind);
bool result_failed_at_all(const TargetResult *result);

/* Not the opposite of having failed: a count may be unknown. */
bool result_passed(const TargetResult *result, const FailureKind *kind);
bool result_passed_all(const TargetResult *result);

/* The names in its list "variants" or "failed_variants", with commas. The caller frees them. */
char *result_variants(const TargetResult *result, const char *key);

/* "2 crashes", for a result that failed so. */
ShortText result_failures(const TargetResult *result, const FailureKind *kind);
