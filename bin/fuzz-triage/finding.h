/* What the runs of one artifact have shown. */
#pragma once

#include "digest/digest.h"
#include "modules.h"

typedef struct Finding {
    char sha256[SHA256_HEX_SIZE + 1];
    int64_t runs;
    int64_t reproduced; /* the runs with the signature of failure */
    int64_t duration;   /* of all runs */
    bool inconclusive;
    Run failure;     /* if any reproduced */
    json_t *answers; /* those of a run that has passed, or NULL */
} Finding;

/* Replays the artifact; for minimise, only until it has failed as wanted. Returns as run_once() does. */
int finding_replay(Modules *modules, Finding *finding, Error *error);

json_t *finding_event(const Finding *finding, const Options *options);
void finding_put_signature(json_t *object, const Signature *signature);
void finding_done(Finding *finding);
