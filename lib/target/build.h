/* One build of a target: the program or image that an attempt runs. */
#pragma once

typedef struct Build {
    char *name;       /* the program's path, or the image's name */
    char *digest;     /* sha256:HEX, of the program or the image */
    char *stamp;      /* changes whenever the program's file does; empty for an image */
    char *modules;    /* $MODULES; empty for all */
    char *build_args; /* a JSON object */
    char *revision;   /* of the source; NULL unless fuzz-update has built it */
} Build;

void build_done(Build *build);
