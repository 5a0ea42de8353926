/* fuzzlog2prom's loop: read, and publish on time. */
#pragma once

#include "options.h"

/* Reads input to its end, or until a signal. Returns the exit status. */
int filter_run(const Options *options, int input);
