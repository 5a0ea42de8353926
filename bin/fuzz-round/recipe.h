/* The round file of fuzz-round(1): how a project is fetched, built and fuzzed. */
#pragma once

#include "variant.h"

/* Commands and paths are relative to directory, within a checkout. */
typedef struct Recipe {
    char *project;
    char *repository; /* an address, or an absolute path */
    char *ref;        /* the one whose rounds publish their corpora */
    char *directory;
    Commands metadata;
    char *matrix;
    Strv named_targets; /* those that have an entry of their own */

    /* A target's entry may give these too. */
    RoundVariant common; /* as it was written */

    /* Read for a target, there is at least one, and each is complete. */
    RoundVariantList variants;

    int64_t build_timeout; /* for each command; 0 for the default */
    Strv seeds;
    char *engine_path;     /* absolute, or NULL */
    int64_t minimise_time; /* microseconds for each sample; 0 for none */
    Settings settings;     /* only what was given */
} Recipe;

/* Reads the file as it applies to target, or to the project if that is NULL. Either way all of it
 * is checked. */
int recipe_read(const char *path, const char *target, Recipe *ret_recipe, Error *error);

/* The same for text, as if it were the file at the absolute path. */
int recipe_parse(const char *text, const char *path, const char *target, Recipe *ret_recipe, Error *error);

/* Whether ref is the one that the round file names. */
bool recipe_is_canonical(const Recipe *recipe, const char *ref);

void recipe_done(Recipe *recipe);
