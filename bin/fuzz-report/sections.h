/* The parts of the page. Where one has headings, level is theirs. */
#pragma once

#include "history.h"
#include "site.h"

/* The whole of it. title may be NULL. */
void page_write(Site *site, const History *history, const char *title);

/* A card for each failure, the new ones first. */
void failures_write(Site *site, const Round *round, int level);

/* The sample of a result that has one: how to replay it, and what it holds. */
void sample_write(Site *site, const TargetResult *result, const FailureKind *kind);

/* For a round that has one before it. */
void changes_write(Buffer *out, const Round *round, int level);

/* The table. That of a newest round has trends, and rows that can be linked to. */
void targets_write(Buffer *out, const Round *round);
