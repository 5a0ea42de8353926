/* A stop that the database could not take. The note holds until the stop is recorded, so that nothing starts
 * the campaign again meanwhile.
 *
 * It is a symbolic link whose text says who has asked, since a short link needs no room on the disk. It lies
 * in the state directory or, if that cannot be written, among the units' runtime files. */
#pragma once

#include "config/config.h"

int stop_note_write(const Config *config, const char *instance, const char *actor);

/* Who has asked, for the caller to free; or NULL if there is no note. */
char *stop_note_read(const Config *config, const char *instance);
bool stop_note_exists(const Config *config, const char *instance);

void stop_note_remove(const Config *config, const char *instance);
