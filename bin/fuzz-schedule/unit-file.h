/* A timer as a unit file. Its service is a template that reads the configuration for itself, so of
 * the user's text only a checked name and checked times reach the file, and no secret of env:. */
#pragma once

#include "timers.h"

/* Writes a timer that has no problem into dir, an absolute path, and enables it there.
 * Returns 0 or a negative errno. */
int unit_file_write(const Timer *timer, const char *dir);

/* Undoes that, if it was done. */
void unit_file_remove(const char *unit, const char *dir);
