/* Whether a differential campaign still compares anything, by the shares of answers in a survey. */
#pragma once

#include "db/campaign.h"

/* For each module, its share in the first of the campaigns that has one. */
json_t *health_latest_shares(const CampaignList *campaigns);

/* Adds each module that has left the build, with no answers. It counts for that one build, since it may have
 * been taken out on purpose. */
void health_add_departed(json_t *shares, const json_t *before, bool is_new_build);

/* Gives each share its key "stopped", by the shares from before. Returns whether one has stopped only now. */
bool health_mark_stopped(json_t *shares, const json_t *before, bool is_whole_corpus);

/* Whether a module answers in shares, and was tried in others without an answer. */
bool health_has_more_answering(const json_t *shares, const json_t *others);

/* What is wrong, or NULL. The corpus of a young campaign may have no input yet that a module would take. */
char *health_problem(const json_t *shares, bool is_young);

/* The problem of a campaign that has loaded only that module, or with NULL none. */
char *health_too_few_loaded(const char *only);
