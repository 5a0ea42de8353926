/* Copies of the whole database. */
#pragma once

#include "db/db.h"

/* Replaces path with the database as it is at one moment, readable only by us. Holds up no writer. */
int backup_write(Db *db, const char *path);

/* The same in two steps, for a caller that must choose the moment: backup_hold() fixes it, and
 * backup_write_held() later fills the empty file at path. */
int backup_hold(Db *db);
int backup_write_held(Db *db, const char *path);

/* Campaigns that the database does not know may have left their directories in state. Their ids must not be
 * used again, or a new campaign would inherit their artifacts. */
int backup_skip_used_ids(Db *db, const char *state);

/* Checks the database in directory, and readies it to become that of state. */
int backup_make_ready(const char *state, const char *directory, Error *error);

/* Returns a descriptor that keeps others from opening the database of state, -ENOENT if there is none, or
 * -EBUSY if a process has it open. */
int backup_lock_out(const char *state, Error *error);

/* Moves that ready database into state. The present one is kept, even if it is damaged: *ret_replaced is its
 * new path, or NULL if there was none. */
int backup_swap(const char *state, const char *directory, char **ret_replaced, Error *error);

/* Makes a backup the database of the state directory. Refuses a backup that is damaged or too new, and
 * refuses while a process has the present database open. *ret_replaced is as for backup_swap(). */
int backup_restore(const char *state, const char *path, char **ret_replaced, Error *error);
