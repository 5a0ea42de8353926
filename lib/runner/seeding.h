/* Adds a native target's seeds and its published version to its corpus, but only those that are new or have
 * changed. A mark in the state directory says what has been seeded; fuzz-launch(8) says what is noticed when.
 */
#pragma once

#include "runner/runner.h"

/* Before a checked run starts to fuzz. */
int seeding_run(const Run *run, Error *error);
