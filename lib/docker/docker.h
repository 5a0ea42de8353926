/* The docker command, or what the configuration names in its place. */
#pragma once

#include "base/buffer.h"
#include "config/config.h"
#include "event/json.h"

#define DOCKER_LABEL_STATE "fuzzpipe.state"
#define DOCKER_LABEL_CAMPAIGN "fuzzpipe.campaign"
#define DOCKER_LABEL_INSTANCE "fuzzpipe.instance"
#define DOCKER_LABEL_MIRROR "fuzzpipe.mirror"

/* The command, followed by the arguments up to the first NULL. A container that it makes belongs to no
 * Compose project. */
Strv docker_argv_array(const Config *config, const char *const *arguments);
#define docker_argv(config, ...) docker_argv_array(config, (const char *const[]){ __VA_ARGS__, NULL })

/* Runs it, and appends its output to out, which may be NULL. -EAGAIN if the daemon does not answer,
 * -EACCES if we may not ask it, -ENOENT if it has no such thing, -ENOEXEC without the command, and
 * -EINVAL for any other refusal. */
int docker_call(const Config *config, const Strv *argv, Buffer *out, Error *error);

/* The same, but -ETIMEDOUT if the command does not end in time. For a caller that must tell a slow host from
 * a daemon that is down. Any other passes the result through docker_timeout_as_again(). */
int docker_probe(const Config *config, const Strv *argv, Buffer *out, Error *error);
int docker_timeout_as_again(int r);

/* kind is "image" or "container". Fails as docker_probe() does. */
int docker_inspect(const Config *config, const char *kind, const char *name, json_t **ret_object,
                   Error *error);

/* sha256:HEX, from an image's description. The caller frees it. */
char *docker_image_id(const json_t *image);

/* Whether a call of "cp --follow-link" has failed for that flag. Podman has none, and always follows links.
 */
bool docker_lacks_follow_link(int r, const Error *error);

/* Also its anonymous volumes, and even while it runs. A missing one is no error. Fails as docker_probe()
 * does. */
int docker_remove(const Config *config, const char *container, Error *error);

/* An owner, which is a campaign's id or a replay's name, has one container at a time. Its name and
 * labels tell it from those of another state directory or host that shares the daemon. */
char *docker_container_name(const Config *config, const char *target, const char *owner);
void docker_add_identity(Strv *argv, const Config *config, const char *target, const char *owner);

/* Adds the ids of this state directory's containers, each followed by its owner. */
int docker_list(const Config *config, Strv *pairs, Error *error);

/* Kills the running containers that have this value of DOCKER_LABEL_INSTANCE, and leaves them in place. */
int docker_kill_instance(const Config *config, const char *instance, Error *error);
