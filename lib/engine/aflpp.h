#pragma once

#include "engine/engine.h"

/* The directory of a worker in Places.work. The first has the name that afl-fuzz gives a lone one, so
 * that a campaign resumes when its cpus change. */
#define AFLPP_MAIN "default"
#define AFLPP_SECONDARY "secondary" /* and a number from 1 */

void aflpp_read_progress(Progress *progress, const EngineSetup *setup, const char *work, Buffer *lines);

/* Returns the path of afl-fuzz, having checked that it can run here. */
int aflpp_preflight(const Target *target, const Strv *env, char **ret_program, Error *error);
