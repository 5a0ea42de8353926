/* Whether a differential campaign still compares anything, judged by a survey.
 *
 * A rate is an object that says how many of the sampled inputs one module has answered, as "fuzz-triage
 * modules --json" prints it. rates and before are arrays of those. */
#pragma once

#include "db/campaign.h"

/* For each module, its rate in the first of the campaigns that has one. */
json_t *health_latest_rates(const CampaignList *campaigns);

/* Adds a rate of zero for each module that was in before and has left the build. It is reported for one build
 * only, since it may have been taken out on purpose. */
void health_add_departed(json_t *rates, const json_t *before, bool is_new_build);

/* Sets the key "stopped" in each rate: the module used to answer, and now does not. Returns whether any
 * module has newly stopped. */
bool health_mark_stopped(json_t *rates, const json_t *before, bool is_whole_corpus);

/* Whether some module answers in rates, and was tried in others but gave no answer there. */
bool health_has_more_answering(const json_t *rates, const json_t *others);

/* What is wrong, or NULL. The corpus of a young campaign may have no input yet that a module would take. */
char *health_problem(const json_t *rates, bool is_young);

/* The problem of a campaign that has loaded only one module, or none if only is NULL. */
char *health_too_few_loaded(const char *only);
