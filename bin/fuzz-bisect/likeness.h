/* What the history says of two failures on one input. */
#pragma once

#include "repository.h"
#include "signature/signature.h"

/* A failure, and the point whose build has shown it. point is NULL if that is not known. */
typedef struct Sighting {
    const Point *point;
    const Signature *signature;
} Sighting;

bool sightings_show_one_fault(const Repository *repository, Sighting known, Sighting seen);
