/* What the runs of one artifact have shown. */
#pragma once

#include "digest/digest.h"
#include "modules.h"

typedef struct FindingSummary {
    char sha256[SHA256_HEX_SIZE + 1];
    int64_t runs;
    int64_t reproduced; /* the runs that gave the same signature as failure */
    int64_t duration;   /* of all runs */
    bool inconclusive;
    InputRun failure; /* if any reproduced */
    json_t *answers;  /* those of a run that has passed, or NULL */
} FindingSummary;

/* Replays the artifact. For minimise, it stops at the first failure with the wanted signature. Returns as
 * run_once() does. */
int finding_replay(Modules *modules, FindingSummary *finding, Error *error);

json_t *finding_event(const FindingSummary *finding, const Options *options);
void finding_put_signature(json_t *object, const Signature *signature);
void finding_done(FindingSummary *finding);
