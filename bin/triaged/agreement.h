/* Whether a mismatch has been fixed. An input also passes when a module has stopped answering, so a pass is
 * not enough: the suspects must answer, and agree with the other modules. */
#pragma once

#include "signature/signature.h"

typedef enum Agreement {
    AGREEMENT_UNKNOWN, /* it is no mismatch, or its modules cannot be asked */
    AGREEMENT_REACHED,
    AGREEMENT_MISSING, /* a suspect is still outside the majority */
    AGREEMENT_TOO_FEW, /* too few have answered to tell */
} Agreement;

/* before is the example's signature. answers is the table from the new replay, or NULL. With
 * AGREEMENT_TOO_FEW, adds to silent the modules whose answers are missing. */
Agreement agreement_of(const Signature *before, const json_t *answers, Strv *silent);
