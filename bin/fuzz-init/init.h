#pragma once

#include "host/identity.h"
#include "target/target.h"

/* A configuration for one path, not yet written. */
typedef struct Draft {
    const char *what;    /* such as "a Compose project" */
    const char *section; /* "sources" or "targets" */
    char *entry;         /* its lines in that section */
    char *text;          /* the whole file */
    Config config;       /* what that text means */
    TargetList targets;  /* empty for a project that names them only once it is built */
} Draft;

/* Where a draft is to go. */
typedef struct Destination {
    char *path;
    Scope scope;
} Destination;

/* kind is the key of a source, or NULL for one program, which engine runs. path is absolute. */
int draft_make(const Destination *destination, const char *kind, const char *path, const char *engine,
               Draft *draft, Error *error);

/* The same for a directory source for each of those folders in dir, as the variant of the folder's name. */
int draft_make_variants(const Destination *destination, const char *dir, const Strv *folders, Draft *draft,
                        Error *error);

/* Whether config has a source without variant: for one of the draft's variants. */
bool draft_replaces_source(const Draft *draft, const Config *config);

/* Whether config has the draft's sources or program already. */
bool draft_is_in(const Draft *draft, const Config *config);

/* Whether config has a Compose source that is that folder, or a file in it. */
bool has_compose_source(const Config *config, const char *dir);

/* -EEXIST if anything has that name, even a dangling link. */
int draft_write(const Draft *draft, Error *error);

void draft_done(Draft *draft);

/* Makes the draft for whatever lies at the absolute path, and runs nothing of it. */
int recognise(const Destination *destination, const char *path, Draft *draft, Error *error);

/* Makes the draft for folders like address and undefined, at path or in its out or build/out. Returns whether
 * there are such, or a negative errno. */
int recognise_variants(const Destination *destination, const char *path, Draft *draft, Error *error);

/* Prints what must be granted, and the commands to go on with. config and targets are those in force. */
void advise(const ConfigChoice *choice, const Config *config, const TargetList *targets);
