/* Checking out a commit, and running the round file's commands in it. */
#pragma once

#include "build/checkout.h"
#include "recipe.h"

/* Replaces checkout with one of ref, and runs the commands in the recipe's directory there: the build of
 * target, or with NULL the metadata commands. engine_path, unless it is NULL, goes first in the PATH of
 * every later child. */
int build_commit(const Recipe *recipe, const char *ref, const char *checkout, const char *target,
                 const char *engine_path, Commit *ret_commit, Error *error);
