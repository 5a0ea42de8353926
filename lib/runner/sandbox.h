/* Confining a native engine with bubblewrap. */
#pragma once

#include "runner/runner.h"

/* The only places that the engine can write. */
typedef struct SandboxPaths {
    const char *corpus;
    const char *artifacts;
    const char *tmp; /* appears as /tmp */
} SandboxPaths;

/* Gives the arguments that go before run->setup.command, having tried that they work here. */
int sandbox_wrap(const Run *run, const SandboxPaths *paths, Strv *ret_wrapper, Error *error);
