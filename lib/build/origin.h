/* Where a target comes from. */
#pragma once

#include "build/workspace.h"
#include "config/entries.h"

typedef struct Origin {
    const SourceConfig *source; /* NULL for a target that has its own command; the rest is then empty too */
    char *folder;               /* where the source's commands run */
    char *top;                  /* of the git checkout that holds folder, or NULL */
} Origin;

/* variant may be NULL. */
Origin origin_of(const Config *config, const char *target, const char *variant);
void origin_done(Origin *origin);

/* What someone else would give to git clone: the checkout's remote, or else its path. The caller frees it. */
char *origin_repository(const Origin *origin);

/* The owner of its folder, if we may run commands there as that user. */
int origin_find_owner(const SourceConfig *source, const char *folder, Owner *ret_owner, Error *error);

/* The nearest folder from path upwards that has a .git, or NULL. The caller frees it. */
char *repository_top(const char *path);

/* The path below top of the source file that a report calls file, or NULL. The file may have been built
 * elsewhere, as in a container, so this is the longest end of its path that exists there. */
char *repository_path(const char *top, const char *file);
