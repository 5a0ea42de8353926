/* The table build: what an attempt ran, stored once however many attempts ran it. */
#pragma once

#include "db/db.h"
#include "target/build.h"

int build_record(Db *db, const Build *build, int64_t *ret_id);

/* A build with this stamp, whose digest then need not be computed again. */
int build_get_by_stamp(Db *db, const char *stamp, Build *build);

/* The id of such a build; ABSENT if no attempt has run one. */
int build_find_id(Db *db, const char *stamp, int64_t *ret_id);

/* Gives the highest id, which changes whenever an attempt runs a new build. */
int build_last_id(Db *db, int64_t *ret_id);
