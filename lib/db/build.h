/* The table build: what an attempt ran, stored once however many attempts ran it. */
#pragma once

#include "db/db.h"

typedef struct Build {
    char *name;       /* the program's path, or the image's name */
    char *digest;     /* sha256:HEX, of the program or the image */
    char *stamp;      /* changes whenever the program's file does; empty for an image */
    char *modules;    /* $MODULES; empty for all */
    char *build_args; /* a JSON object */
    char *revision;   /* of the source; NULL unless fuzz-update has built it */
} Build;

void build_done(Build *build);

int build_record(Db *db, const Build *build, int64_t *ret_id);

/* A build with this stamp, whose digest then need not be computed again. */
int build_get_by_stamp(Db *db, const char *stamp, Build *build);

/* It changes when an attempt runs a build that none has run before. */
int build_last_id(Db *db, int64_t *ret_id);
