/* What a differential fuzzer prints when two modules disagree. */
#pragma once

#include "signature/scan.h"

typedef struct Answer {
    Span module;
    Span result;
} Answer;

typedef struct Mismatch {
    Span message;      /* may be empty */
    Answer answers[2]; /* in the order of their modules' names */
    Span printed;
} Mismatch;

/* Finds the last one in text, in either of the forms that fuzz-triage(1) shows. */
bool mismatch_find(Span text, Mismatch *ret_mismatch);

/* Such as "ALPHA=rejected BETA=value". The caller frees it. */
char *mismatch_shape(const Mismatch *mismatch);
