/* Whether a differential campaign still compares anything, by the shares of answers in a survey. */
#pragma once

#include "db/campaign.h"

/* For each module, its share in the first of the campaigns that has one. */
json_t *health_latest_shares(const CampaignList *campaigns);

/* Gives each share its key "stopped", by the shares from before. A module that
 * has left the build is added, with no answers. Returns whether one has stopped only now. */
bool health_mark_stopped(json_t *shares, const json_t *before, bool chooses_modules, bool is_new_build);

/* Whether a module answers that did not before. */
bool health_has_recovered(const json_t *shares, const json_t *before);

/* What is wrong, or NULL. The corpus of a young campaign may have no input yet that a module would take. */
char *health_problem(const json_t *shares, bool is_young);
