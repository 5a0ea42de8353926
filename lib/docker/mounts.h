/* Paths as we, the daemon and a container see them. Strings are the caller's to free. */
#pragma once

#include "target/target.h"

/* Adds the option that mounts one of our paths, which must exist. */
void mounts_add_bind(Strv *argv, const Container *container, const char *path, const char *target,
                     bool read_only);

/* Adds the option for one of the service's mounts, at target. */
void mounts_add(Strv *argv, const Container *container, const Mount *mount, const char *target);

/* The innermost of the service's mounts that holds a path of the container, or NULL. */
const Mount *mounts_find(const Container *container, const char *path);

/* Proves, with a container that is never started, that the daemon finds our files where we tell it to look.
 * It would otherwise mount empty directories, and we would never see what the engine saves. directory is the
 * owner's, in the state directory. */
int mounts_verify(const Config *config, const Target *target, const char *owner, const char *directory,
                  Error *error);
