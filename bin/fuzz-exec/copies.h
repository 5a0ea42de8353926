/* The target sees only copies, under plain names, so it can neither spoil an input nor be given
 * one that a shell would misread. */
#pragma once

#include "base/user.h"
#include "runner/runner.h"

/* Copies files, and the files below directories, to the run's inputs. With a directory, the purpose becomes
 * PURPOSE_REPLAY_ALL. They are read with our rights, and written with owner's. Returns how many there are. */
int64_t copies_add(Run *run, char *const *paths, Owner owner, Error *error);

/* Makes a replay of an empty file that is otherwise like run. The caller frees it, even after a failure. */
int copies_make_empty_run(const Run *run, Run *empty, Error *error);

/* With exactly that mode: a container may run as anyone. The staging directory keeps the host's users out. */
void copies_make_directory(const char *path, mode_t mode);
