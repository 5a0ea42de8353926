/* From a resolved service to what it takes to run it. What was read before a failure stays. */
#pragma once

#include "compose/container.h"
#include "compose/resolve.h"

/* Fills in all of container but for artifacts and host_paths, which Compose knows nothing of. */
int service_read_container(Project *project, const Service *service, Container *container, Strv *warnings,
                           Error *error);

/* Yields the words of command: or entrypoint:, whichever key is. */
int service_read_words(const Service *service, const char *key, Strv *words, Strv *warnings, Error *error);

/* Sets in env the variables of each env_file, and over them those of environment:. */
int service_read_env(Project *project, const Service *service, Strv *env, Strv *warnings, Error *error);
