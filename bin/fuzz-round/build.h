/* Checking out one commit of a round's project, and building in it. */
#pragma once

#include "build/checkout.h"
#include "recipe.h"

/* Replaces checkout with one of ref. engine_path, which may be NULL, goes first in this process's PATH. */
int build_check_out(const Recipe *recipe, const char *ref, const char *checkout, const char *engine_path,
                    Commit *ret_commit, Error *error);

/* Runs the commands in the recipe's directory of the checkout, until one fails. */
int build_run(const Recipe *recipe, const char *checkout, const Commands *commands, Error *error);

/* Builds each of the recipe's variants. One that fails is named in a warning, and moves from the recipe to
 * failed. Fails if none is left, or we are stopped. */
int build_variants(Recipe *recipe, const char *checkout, const char *target, Strv *failed, Error *error);
