/* Whether the reports of two variants show one fault. Their signatures often differ, since each build notices
 * a fault in its own way. These functions only compare; triaged(8) gives the rules. */
#pragma once

#include "signature/signature.h"

/* Whether the report says how the program died, but not why. */
bool fault_is_vague(const Signature *signature);

/* Higher for a report that makes a better name for its bug. */
int fault_rank(const Signature *signature);

/* These two are for failures on one input. The first tells whether they are at one place. The second tells
 * whether effect, wherever it is, may have come from memory that cause has damaged. */
bool faults_coincide(const Signature *a, const Signature *b);
bool fault_may_follow(const Signature *effect, const Signature *cause);

/* These two are for failures on different inputs, and so ask for more. The first wants one signature at one
 * place. The second wants a bad access, and on its line a signal such as a wilder index would give. In a
 * helper, the caller must be the same too. */
bool faults_are_alike(const Signature *a, const Signature *b);
bool faults_differ_in_reach(const Signature *a, const Signature *b);
