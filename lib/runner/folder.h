/* The directory to which a target's engine adds inputs, wherever that is: in the state directory, in a
 * project, or in a container's volume. The engine may be at work there all the while. */
#pragma once

#include <sys/types.h>

#include "corpus/snapshot.h"
#include "target/target.h"

/* Start it as FOLDER_INIT. */
typedef struct Folder {
    char *path;
    bool is_ours; /* it is the one that a target gets unless it names its own */

    /* From folder_open(). A target can replace its directory by a link, so we go by the descriptor. */
    int fd;       /* -1 while there is no such directory */
    char *handle; /* a path that leads to fd */

    /* Of a container. */
    const Config *config;
    const Target *target;
    const Mount *volume;
    char *inside;
} Folder;

#define FOLDER_INIT                                                                                          \
    { .fd = -1 }

/* Only finds the path. Borrows config and target. */
int folder_locate(Folder *folder, const Config *config, const Target *target, Error *error);

/* A missing directory is no error. The caller holds the target's CorpusStore open from now on. */
int folder_open(Folder *folder, Error *error);

/* The same for a caller that only reads, and so needs no CorpusStore. */
int folder_open_to_read(Folder *folder, Error *error);

/* Makes the directory and its parents if they are missing; root makes them for that user and group.
 * Does nothing for a container, which makes its own. */
int folder_make(Folder *folder, uid_t user, gid_t group, Error *error);

/* Adds the missing inputs from the directory from, syncs them, and only then removes the surplus. So a kill
 * at any point loses no coverage. Files that root adds belong to the directory's owner. If we may not write a
 * container's directory, a container of the target's image changes it. */
int folder_amend(Folder *folder, const CorpusStore *store, const char *from, const Difference *difference,
                 Error *error);

void folder_done(Folder *folder);
