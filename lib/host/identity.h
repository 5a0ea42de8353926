/* The user who will run a configuration's campaigns, and how to act as them to see what they can reach. */
#pragma once

#include <sys/types.h>

#include "config/config.h"

#define IDENTITY_SYSTEM "fuzzpipe"

typedef enum IdentityKind {
    IDENTITY_OURS,        /* we are that user */
    IDENTITY_OTHER,       /* the system's, which root can become */
    IDENTITY_UNREACHABLE, /* the system's, which we cannot become; the fields describe us */
    IDENTITY_MISSING,     /* the system's, which does not exist; the fields describe us */
} IdentityKind;

typedef struct Identity {
    IdentityKind kind;
    bool has_units; /* the units read this configuration; any other is for 'fuzzctl run' */
    char *name;
    uid_t uid;
    gid_t gid;
    Strv env; /* for IDENTITY_OTHER: what a unit starts with */

    /* What identity_leave() restores. */
    char **our_env;
    int our_directory;
    gid_t our_gid;
    gid_t *our_groups;
    int our_group_count;
} Identity;

Identity identity_of(const ConfigChoice *choice);
void identity_done(Identity *identity);

/* Takes on the user, the groups, the environment and the directory, until identity_leave(). A program that
 * is started meanwhile has no way back. Both do nothing unless the kind is IDENTITY_OTHER. */
int identity_enter(Identity *identity, Error *error);
void identity_leave(Identity *identity);
