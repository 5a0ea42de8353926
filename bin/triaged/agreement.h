/* Whether a mismatch is mended. An input also passes when a module has fallen silent, so a pass is not
 * enough: the suspects must answer, and agree with the rest. */
#pragma once

#include "signature/signature.h"

typedef enum Agreement {
    AGREEMENT_UNKNOWN, /* it is no mismatch, or its modules cannot be asked */
    AGREEMENT_REACHED,
    AGREEMENT_MISSING, /* a suspect is still outside the majority */
    AGREEMENT_UNHEARD, /* too few have answered to tell */
} Agreement;

/* before is the example's signature, and answers the table of today's replay, or NULL. With
 * AGREEMENT_UNHEARD, adds the modules whose answers are wanted to silent. */
Agreement agreement_of(const Signature *before, const json_t *answers, Strv *silent);
