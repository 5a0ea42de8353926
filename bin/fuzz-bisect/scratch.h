/* Our own checkout. It lies in a scratch directory that belongs to the source's owner, who may have no access
 * to the state. Each of the user's paths stands at the same path below that directory, so that a command that
 * names ../out finds ours. */
#pragma once

#include "carried.h"

/* The name of a scratch directory starts so. */
#define SCRATCH_PREFIX "fuzz-bisect."

typedef struct Scratch {
    const Origin *origin;
    const Repository *repository;
    int signals;
    char *home;
    int lock;
    Carried carried;
    Strv guard; /* the words that show a command our files in place of the user's */
} Scratch;

/* reader is the user who is to run what is built. Also removes what killed runs have left. */
int scratch_open(Scratch *scratch, const Origin *origin, const Repository *repository, Owner reader,
                 int signals, Error *error);
void scratch_done(Scratch *scratch);

/* Our path for one of the user's, and a copy of text in which the project's paths are ours. The caller frees
 * them. */
char *scratch_path(const Scratch *scratch, const char *path);
char *scratch_translate(const Scratch *scratch, const char *text);

/* Replaces the checkout with a fresh one. */
int scratch_check_out(const Scratch *scratch, const Point *point, Error *error);
void scratch_clear(const Scratch *scratch);
