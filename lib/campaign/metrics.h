/* The database's part of fuzzpipe-metrics(7). */
#pragma once

#include "base/buffer.h"
#include "db/db.h"

/* Reads only the live rows, the tallies, the credits and the bugs, so its cost does not grow with the
 * history. */
int campaign_metrics_render(Db *db, Buffer *out);
