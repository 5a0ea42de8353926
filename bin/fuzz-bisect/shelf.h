/* The builds that bisections have made, for the next to use. They lie in STATE/builds/.bisect, in a folder
 * for each way to build and each point, and there in one for each target. Only the state's owner writes
 * there. */
#pragma once

#include "base/user.h"
#include "build/copy.h"
#include "config/config.h"

/* The names of our images start so. */
#define SHELF_IMAGE_PREFIX "fuzzpipe-bisect-"

typedef struct Shelf {
    const Config *config;
    Owner owner; /* of the state */
    char *directory;
    int lock;
    int64_t failures_since; /* older failures to build are forgotten */
} Shelf;

/* What became of one target at one point. Just one of these is set. */
typedef struct Built {
    char *program;
    char *image;
    char *failure;
} Built;

void built_done(Built *built);

/* Waits until no other bisection runs. */
int shelf_open(Shelf *shelf, const Config *config, int signals, Error *error);
void shelf_done(Shelf *shelf);

/* A path on it, for the caller to free. */
char *shelf_path(const Shelf *shelf, const char *name);

/* Replaces a file there. */
int shelf_write(const Shelf *shelf, const char *name, const void *data, size_t size, Error *error);

/* Makes room, and then the folder for a build. images are the tags that the build may make. */
int shelf_begin(const Shelf *shelf, const char *folder, const Strv *images, Error *error);

/* With a program, copier takes a copy of that of target. */
int shelf_put(const Shelf *shelf, const char *folder, const char *name, const Built *built,
              const Copier *copier, const Target *target, Error *error);

/* Returns whether it has one. */
bool shelf_get(const Shelf *shelf, const char *folder, const char *name, Built *ret_built);
