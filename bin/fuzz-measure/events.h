#pragma once

#include "db/campaign.h"
#include "measure.h"

/* Appends the coverage events of one measurement, as fuzzpipe-events(5) has them. */
void events_format(const Campaign *campaign, int64_t time, const CorpusCoverage *coverage, Buffer *lines);
