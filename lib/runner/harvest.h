/* AFL++ and Go save findings in places of their own, and would rename them or trip over them at their
 * next start. So we move each among the campaign's artifacts, under the name that libFuzzer would give
 * it. A note in the campaign's directory says where to look, so that any later launcher can finish. */
#pragma once

#include "artifact/name.h"
#include "runner/runner.h"

/* Before the engine starts. What the target's own directory for artifacts holds now is left alone. */
int harvest_begin(const Run *run, Error *error);

/* Moves the findings that are whole. directory is the campaign's. */
int harvest_findings(const char *directory, Error *error);

/* Copies, as a finding, the input of that name from a worker's queue. */
int harvest_skipped(const char *directory, const char *name, Kind kind, Error *error);

/* Once the engine is gone: moves the rest, and adds its queues to the corpus. */
int harvest_finish(const char *directory, Error *error);

/* Adds to a corpus what the engine, which may be running, has found in this attempt. */
int harvest_queues(const char *directory, const char *corpus, Error *error);

/* Between attempts: has the engine start from the corpus, and not resume from its own queues. */
void harvest_start_afresh(const char *directory);
