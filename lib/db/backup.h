/* Copies of the whole database. */
#pragma once

#include "db/db.h"

/* Replaces path with the database as it is at one moment, readable only by us. Holds up no writer. */
int backup_write(Db *db, const char *path);

/* Makes a backup the database of the state directory. Refuses a backup that is damaged or too new, and
 * refuses while a process has the present database open. That one is kept, even if it is damaged:
 * *ret_replaced is its new path, or NULL if there was none. */
int backup_restore(const char *state, const char *path, char **ret_replaced, Error *error);
