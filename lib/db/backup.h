/* Copies of the whole database. */
#pragma once

#include "db/db.h"

/* Replaces path with the database as it is at one moment, readable only by us. Holds up no writer. */
int backup_write(Db *db, const char *path);

/* Makes a backup the database of the state directory, unless it is damaged or too new, or a process has
 * the present one open. That one, in whatever state, is kept as *ret_replaced, or NULL if there was none. */
int backup_restore(const char *state, const char *path, char **ret_replaced, Error *error);
