/* What a differential fuzzer prints when two modules disagree. */
#pragma once

#include "signature/scan.h"

typedef struct Answer {
    Span module;
    Span result;
} Answer;

typedef struct Mismatch {
    Span message;      /* its fixed words, without the input; may be empty */
    Answer answers[2]; /* in the order of their modules' names */
    Span printed;
    bool has_results;
} Mismatch;

/* Finds the last mismatch in text, in either of the forms that bitcoinfuzz prints. */
bool mismatch_find(Span text, Mismatch *ret_mismatch);

/* Finds the last line that matches a dialect's pattern. The pattern need not capture the modules' names, and
 * never captures their results. */
bool mismatch_match(Span text, const char *pattern, Mismatch *ret_mismatch);

/* "empty", "rejected", "zero" or "value". */
const char *result_class(Span result);

/* Such as "ALPHA=rejected BETA=value". The caller frees it. */
char *mismatch_shape(const Mismatch *mismatch);
