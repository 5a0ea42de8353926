/* Confining a native engine with bubblewrap. */
#pragma once

#include "runner/runner.h"

/* Gives the arguments that go before run->setup.command. Unless run->unprobed, it first tries that they
 * work here. The engine can write only in the writable directories, and in tmp, which appears as /tmp. */
int sandbox_wrap(const Run *run, const Strv *writable, const char *tmp, Strv *ret_wrapper, Error *error);
