/* Changing the file of rounds. */
#pragma once

#include "round/rounds.h"

/* Adds each of rounds to the file, which need not exist, and keeps the newest keep of each project. Writers
 * are serialised by a lock, and a failure leaves the file as it was. */
int ledger_add(const char *path, const json_t *rounds, int64_t keep, Error *error);

/* Whether ledger_add() could read the file: for finding out before hours of fuzzing. */
int ledger_check(const char *path, Error *error);
