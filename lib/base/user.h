/* Users: who we are, in user.c, and acting as the owner of a directory, in owner.c. */
#pragma once

#include <sys/types.h>

#include "base/alloc.h"

/* The name of the person at the keyboard, through sudo too, for the caller to free. It is for the
 * record only, and proves nothing. */
char *user_name(void);

/* The name, or else the number, of the user whose rights we have, for the caller to free. */
char *user_effective_name(void);

typedef struct Owner {
    uid_t uid;
    gid_t gid;
} Owner;

/* The owner of a directory, whose path is absolute. For root, -EXDEV if the path leads through a link that
 * belongs to neither root nor that owner. */
int owner_find(const char *directory, Owner *ret_owner);

/* Makes root that user for good, with their groups and home. */
int owner_become(Owner owner);

/* Gives root only that user's access to files. Returns what owner_resume() needs to undo it. */
Owner owner_assume(Owner owner);
void owner_resume(const Owner *before);
#define ACT_AS(owner)                                                                                        \
    CLEANUP(owner_resume) __attribute__((unused)) const Owner acted_before = owner_assume(owner)
