/* Damage to the database. Whichever program meets it leaves a mark, so that all can tell of it. */
#pragma once

#include "db/db.h"

#define DAMAGE_CURE "run 'fuzzctl state repair'"

/* Leaves the mark, and the sentence for db_message(). Returns -EBADMSG. */
int damage_note(Db *db, const char *what);

bool damage_is_known(const char *state);
void damage_forget(const char *state);

/* Reads every page, and returns -EBADMSG if one is damaged. To be thorough, which takes several times as
 * long, also compares each index with its table. */
int damage_search(Db *db, bool is_thorough);
