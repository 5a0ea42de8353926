/* The CPUs and memory that campaigns may use, and how much of them is taken. */
#pragma once

#include "config/config.h"
#include "db/campaign.h"
#include "policy/plan.h"
#include "target/target.h"

/* The configuration's budget. By default, that is all cores and 80% of the memory of this host, or of
 * the cgroup in which the campaigns run. */
Resources budget_of(const Config *config);

/* The millicores for replays, on top of that; 0 for none. */
int64_t budget_helpers(const Config *config);

/* How many replays run at once, so that together they can use all of that. At least one. */
int64_t budget_helper_count(const Config *config);

/* Lays a campaign's overrides over its target's settings. The built-in cpus and memory are lowered
 * to what a small host has, so that nobody is refused a size that they never asked for. */
void budget_apply_overrides(const Config *config, const Settings *overrides, Settings *settings);

/* The same for a target and each of its other variants. */
void budget_apply_to_variants(const Config *config, const Settings *overrides, Target *target);

/* -E2BIG, and a message that says what to change, for a campaign that could never be admitted. */
int budget_check(const Config *config, const char *target, const Settings *settings, Error *error);

typedef struct Load {
    Resources reserved;
    Resources wanted; /* by all of them together */
    int64_t queued;
} Load;

/* Adds up what the live ones among these campaigns hold and ask for. */
Load budget_load(const CampaignList *campaigns);

/* The bytes that we may still write in a directory, or ABSENT. */
int64_t disk_free(const char *directory);

/* Whether so little is free there that a write may fail. */
bool disk_is_full(const char *directory);
