/* The user's files that git does not have, and that a build in a fresh checkout may need: a harness, a build
 * script, Compose's .env. */
#pragma once

#include "build/origin.h"
#include "repository.h"

/* Absolute paths. */
typedef struct Carried {
    Strv named;  /* by the build command, or Compose's own */
    Strv listed; /* in bisect-files:; these also replace what a commit has */
    Strv loose;  /* those that git neither has nor ignores */
    /* Only if the project does not build without them, since they may well be what a build has generated. */
    bool takes_loose;
} Carried;

int carried_find(const Origin *origin, const Repository *repository, Carried *carried, Error *error);
void carried_done(Carried *carried);

/* The words of build:, as far as they could be paths. */
Strv carried_command_words(const Origin *origin);
