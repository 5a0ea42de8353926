/* Whether the state directory can be worked in. */
#pragma once

#include "base/error.h"
#include "config/config.h"

/* Each returns 0, or a negative errno with what is wrong and its cure. None writes anything. */
int state_check_access(const Config *config, Error *error);
int state_check_room(const Config *config, Error *error);

/* Also whether there is known damage. A missing database is no fault. */
int state_check_database(const Config *config, Error *error);

/* Whether the database is a new one, beside the copy of one that was removed. That stops no work. */
int state_check_history(const Config *config, Error *error);

/* For a program whose work has failed with the errno cause: whether another try has a chance. Known damage
 * counts only if it was the cause, since it may lie in a table that the program never touches. */
int state_check(const Config *config, int cause, Error *error);
