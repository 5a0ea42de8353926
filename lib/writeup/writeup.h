/* What a developer needs to know of a bug, for the terminal and for a tracker. */
#pragma once

#include "build/origin.h"
#include "db/bisection.h"

typedef struct Writeup {
    const Config *config;
    const Bug *bug;
    ExampleList examples;
    const Example *example; /* the one that names the bug */
    Origin origin;
    char *build; /* the shell's line that builds its target at the top of the checkout, or NULL */
    Strv brief;  /* the report's first lines, and then the target's own frames */
} Writeup;

/* Borrows config and bug. */
int writeup_load(const Config *config, Db *db, const Bug *bug, Writeup *writeup);
void writeup_done(Writeup *writeup);

/* The lines that get a reader to the top of a built clone, at the commit where the bug was found. NULL if
 * that commit or the way to build it is not known. The caller frees this and the rest. */
char *writeup_clone_and_build(const Writeup *writeup);

/* A shell command that runs the target on the file "input", with no fuzzpipe: in that clone if there is one,
 * and otherwise anywhere on this host. */
int writeup_command(const Writeup *writeup, char **ret_command, Error *error);

/* A shell command that prints the input, or NULL if that has more than limit bytes. */
char *writeup_input(const Writeup *writeup, size_t limit);

/* Such as "1a2b3c4d5e6f", "0f1e2d3c4b5a..1a2b3c4d5e6f" or "1a2b3c4d5e6f, or before". NULL without a commit.
 */
char *writeup_range(Bisection bisection);

/* Such as "lib/zlib 1a2b3c4d5e6f", and its subject; NULL if no submodule is to blame. */
char *writeup_submodule(Bisection bisection, char **ret_subject);

/* The command that shows a bug and runs it, on this host. */
char *writeup_repro_command(const Config *config, const Bug *bug);
