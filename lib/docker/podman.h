/* Where Podman needs more than Docker does. */
#pragma once

#include "target/target.h"

/* The command that opens Podman's socket to the group docker, and puts user in it. The caller frees it. */
char *podman_socket_cure(const char *user);

/* What docker: is then set to. */
#define PODMAN_COMMAND "podman --url unix:///run/podman/podman.sock"

/* Whether docker: names a Podman that runs containers itself, and asks no service to. */
bool podman_is_local(const Config *config);

/* docker_call() for a command that makes a container with the service's mounts. Docker makes a bind's missing
 * source, and Podman refuses. So on that refusal this has Podman make them, and calls again. scratch is a
 * directory in which we may write. */
int podman_call_making_sources(const Config *config, const Target *target, const char *owner,
                               const char *scratch, const Strv *argv, Error *error);
