/* Checking out a commit, and running the round file's commands in it. */
#pragma once

#include "build/checkout.h"
#include "recipe.h"

/* Replaces the directory checkout with a fresh checkout of ref. In the recipe's directory there, it runs the
 * build of target, or the metadata commands if target is NULL. engine_path, unless it is NULL, goes first in
 * the PATH of every later child. */
int build_commit(const Recipe *recipe, const char *ref, const char *checkout, const char *target,
                 const char *engine_path, Commit *ret_commit, Error *error);
