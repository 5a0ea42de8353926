/* Getting a build its CPUs out of the budget. */
#pragma once

#include "config/entries.h"
#include "db/db.h"

typedef struct Claim {
    const Config *config;
    Db *db;
    int signals;
    int fd; /* holds it; -1 until then. Give it to building_release() */
} Claim;

/* Waits for any other build to end, and for campaigns to make room. A claim that is held already stays.
 * -ECANCELED if we are asked to stop. label names the build in a message. */
int claim_await(Claim *claim, const SourceConfig *source, const char *label, Error *error);

/* How many CPUs the source's build may run on. */
int64_t claim_cores(const Config *config, const SourceConfig *source);
