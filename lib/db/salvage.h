/* A sound database, from what can still be read of a damaged one. */
#pragma once

#include "db/db.h"

typedef struct Salvage {
    Strv damaged_tables;
    int64_t rows_read;     /* of the damaged database */
    int64_t rows_restored; /* from the backup */
    int64_t rows_dropped;  /* since a row that they refer to is lost */
} Salvage;

void salvage_done(Salvage *salvage);

/* Fills db, which is new, from the file at damaged. What a table has lost is taken from the file at backup,
 * which need not exist. Both have the present format, or give nothing. */
int salvage_run(Db *db, const char *damaged, const char *backup, Salvage *salvage);
