/* Copying a native program out of its project, so that the next build does not replace it. */
#pragma once

#include "base/user.h"
#include "target/target.h"

typedef struct Copier {
    const char *folder; /* the project's */
    Owner owner;        /* whose rights its files are read with */
    Strv *copies;       /* IDENTITY=PATH for each file that has been copied; those are linked the next time */
    Error *error;
} Copier;

/* Copies the program, and the files that it needs, to KEPT_FILES in directory. The project's other files get
 * symbolic links. */
int copy_program(const Copier *copier, const Target *target, const char *directory);
