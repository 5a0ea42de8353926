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

/* Whether that is the daemon's refusal of a bind whose source it does not find. */
bool mounts_source_is_missing(const Error *error);

/* Makes the owner's container, never to be started, with one of our directories at inside. It is for copying
 * through the daemon, and the caller removes it. Fails as docker_probe() does. */
int mounts_create_idle(const Config *config, const Target *target, const char *owner, const char *directory,
                       const char *inside, bool read_only, Error *error);

/* Each proves, with such a container, that the daemon finds our files where we tell it to look: those of the
 * project, or directory, which is the owner's in the state directory. It would otherwise mount empty
 * directories, and we would never see what the engine saves. */
int mounts_verify_project(const Config *config, const Target *target, const char *owner, Error *error);
int mounts_verify_state(const Config *config, const Target *target, const char *owner, const char *directory,
                        Error *error);
