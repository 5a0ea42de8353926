#pragma once

#include "db/campaign.h"
#include "target/target.h"

/* The target that a campaign's id or a name stands for, as it is now, and with that campaign's own
 * settings. A name that is not configured means its newest campaign, if that ran a bare binary.
 * *campaign is { 0 } or was read before, and stays so for a configured name. */
int campaign_resolve(const Config *config, Db *db, const char *word, Campaign *campaign, Target *ret_target,
                     Error *error);

/* The same for a kept build, as for target_find_build(). */
int campaign_resolve_build(const Config *config, Db *db, const char *word, int64_t build, Campaign *campaign,
                           Target *ret_target, Error *error);
