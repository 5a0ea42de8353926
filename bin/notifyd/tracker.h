/* A receiver that is a tracker. We mark its issues as due, and fuzz-tracker does the rest. */
#pragma once

#include <sys/types.h>

#include "config/config.h"
#include "db/db.h"

/* Takes all notices that the receiver, called key in the database, has not had. */
int tracker_take_notices(Db *db, const Receiver *receiver, const char *key);

/* When the next issue is due that is not another tracker's; or ABSENT. */
int tracker_next_due(const Config *config, Db *db, const Receiver *receiver, int64_t *ret_time);

/* Returns the id of the process, or a negative errno. */
pid_t tracker_start(const Config *config, const Receiver *receiver);
