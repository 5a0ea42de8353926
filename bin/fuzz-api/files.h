/* The files that are built into the program, by rules.mk. */
#pragma once

#include <stddef.h>

typedef struct EmbeddedFile {
    const char *name; /* from this folder */
    const char *etag;
    size_t size;
    const unsigned char *data;
} EmbeddedFile;

/* Ends with one that has no name. */
extern const EmbeddedFile embedded_files[];
