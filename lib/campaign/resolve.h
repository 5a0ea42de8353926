#pragma once

#include "db/campaign.h"
#include "target/target.h"

/* The target that a campaign's id or a name stands for, as it is now, and with that campaign's own
 * settings. A name that is not configured means its newest campaign, if that ran a bare binary.
 * *campaign is { 0 } or was read before, and stays so for a configured name. */
int campaign_resolve(const Config *config, Db *db, const char *word, Campaign *campaign, Target *ret_target,
                     Error *error);

/* The caller has a program of its own to run, so the target may have a problem, such as having none. */
#define BUILD_OF_CALLER INT64_C(-1)

/* The same for a kept build, as for target_find_build(); or for BUILD_OF_CALLER. */
int campaign_resolve_build(const Config *config, Db *db, const char *word, int64_t build, Campaign *campaign,
                           Target *ret_target, Error *error);
