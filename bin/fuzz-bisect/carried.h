/* The user's files that git does not have, and that a build in a fresh checkout may need: a harness, a build
 * script, Compose's .env. */
#pragma once

#include "build/origin.h"
#include "repository.h"

/* Adds absolute paths: to found those that we think of, and to listed those of bisect-files:. */
int carried_find(const Origin *origin, const Repository *repository, Strv *found, Strv *listed, Error *error);
