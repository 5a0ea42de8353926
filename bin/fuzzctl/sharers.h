/* Which targets keep their corpus in one folder. */
#pragma once

#include "base/list.h"
#include "runner/folder.h"

/* What has been learnt so far, since it takes a call of docker to find a container's folder. Set config, and
 * leave the rest 0. */
typedef struct Sharers {
    const Config *config;
    TargetList targets;
    char **folders; /* for each target its folder's real path, "" for none, or NULL until it is needed */
    int listed;     /* the result of listing the targets */
    Error error;
} Sharers;

typedef LIST_OF(const Target *) TargetRefs;

/* Gives target, whose folder that is, and all that share it, by name. They are borrowed from sharers. If a
 * broken source may hide one, it gives just target, and fails. */
int sharers_find(Sharers *sharers, const Target *target, const Folder *folder, TargetRefs *users,
                 Error *error);

void sharers_done(Sharers *sharers);
void target_refs_done(TargetRefs *refs);
