/* A target's build at any point of its history. */
#pragma once

#include "budget/claim.h"
#include "scratch.h"
#include "shelf.h"

#define BUILDER_IMAGE_CURE                                                                                   \
    "must let us name the image; have it run 'docker compose build' without -f, or tag the image as "        \
    "${FUZZPIPE_IMAGE:-NAME}"

typedef struct Builder {
    const Config *config;
    Db *db;
    const Target *target; /* as it is now */
    const Scratch *scratch;
    const Shelf *shelf;
    Claim *claim;
    Strv recipe;
    char key[16 + 1]; /* stands for all that goes into a build, apart from the point */
    int64_t count;    /* of the builds that it has run */
} Builder;

/* The caller has filled in the first six fields. Again whenever other files are to be carried. */
void builder_prepare(Builder *builder);
void builder_done(Builder *builder);

/* Takes it from the shelf. Returns whether it was there. ret_built may be NULL. */
bool builder_find(const Builder *builder, const Point *point, Built *ret_built);

/* Builds it in the scratch directory, where it stays and where ret_built then names it, and puts a copy on
 * the shelf. A commit that does not build is no error. *ret_directory is where it runs; NULL for a container.
 */
int builder_build(Builder *builder, const Point *point, Built *ret_built, char **ret_directory, Error *error);

/* Where the output of the last build that has failed is, for the caller to free. */
char *builder_log_path(const Builder *builder);
