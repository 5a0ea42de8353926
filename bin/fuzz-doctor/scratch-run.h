/* A run of a target that belongs to no campaign, for trying what a campaign would do. */
#pragma once

#include "doctor.h"
#include "runner/runner.h"

/* Its directory is in the state directory, or as near to that as exists, or for a native target else in /tmp.
 * If it cannot be made, this reports the check as skipped and returns false. */
bool scratch_run_open(Doctor *doctor, const Target *target, Run *ret_run);

/* Also removes the directory. */
void scratch_run_done(Run *run);

/* Runs one of our programs in the sandbox of a native target, where it may write in the run's artifacts.
 * Returns 0, or 1 with its first line in error if it fails, or a negative errno if there is no sandbox. */
int scratch_run_confined(const Run *run, const Strv *command, Error *error);
