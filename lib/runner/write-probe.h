/* Starts a container as a campaign would, but with fuzz-probe in place of the engine. libFuzzer says nothing
 * when it cannot save an input, so only this shows that a finding would reach us. */
#pragma once

#include "runner/runner.h"

/* run->wrapper holds the container's options, and no mount yet. corpus is a directory of the container, or
 * NULL. A corpus that cannot be written only sets run->corpus_warning. */
int write_probe_run(Run *run, const char *corpus, Error *error);
