/* Makes salvaged tables agree again, when some have lost rows or have older ones. For salvage.c, which takes
 * these steps in their order. */
#pragma once

#include "db/db.h"

/* Lets in the older row of a campaign whose instance has since had another. */
int mend_begin(Db *db);

/* Ends the campaigns that only an older row shows as live. */
int mend_campaigns(Db *db);

/* Keeps each row that can do without the lost one that it refers to. */
int mend_references(Db *db);

/* Drops the others, and adds their number. A crash that is dropped is recorded again from its file. */
int mend_drop_orphans(Db *db, int64_t *count);

/* The counts of crashes follow the rows that are left. Otherwise one that is recorded again would count
 * twice. */
int mend_counts(Db *db);
