/* Whether one input shows one fault in the builds of two commits, between which code may have moved.
 * fuzz-bisect(1) gives the rules. */
#pragma once

#include "signature/signature.h"

/* How the source lines at which the two fail compare. */
typedef enum SourceMatch {
    SOURCE_UNKNOWN,
    SOURCE_SAME,     /* the line, and those just before it, apart from the function's name */
    SOURCE_EDITED,   /* not the same, but it may have become so */
    SOURCE_DISTINCT, /* one commit has both lines, or they are too unlike */
} SourceMatch;

typedef struct MoveEvidence {
    SourceMatch lines;
    /* Whether the commit in which that signature was seen has a function with that bare name. */
    bool (*has_function)(void *context, const Signature *of, const char *name);
    void *context;
} MoveEvidence;

bool signatures_show_one_fault(const Signature *known, const Signature *seen, const MoveEvidence *evidence);

/* A function's name without its namespace, class or package. */
const char *function_bare_name(const char *name);
