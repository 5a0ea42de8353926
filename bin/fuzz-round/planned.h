/* A round that is under way: its plan and its jobs' results, as fuzzpipe-rounds(5) defines them. */
#pragma once

#include "round/rounds.h"

/* Each is a DocumentCheck. */
int round_plan_check(const json_t *plan, Error *error);
int round_result_check(const json_t *document, Error *error);

/* The plan's entry for target, or NULL. */
const json_t *round_plan_find(const json_t *plan, const char *target);

/* Makes a finished round of plan and of the files *.json in directory, which must be exactly one
 * result of this round for each target. Otherwise it returns NULL, and has added to problems a
 * sentence for each file or target that is wrong. */
json_t *round_collect(const json_t *plan, const char *directory, Strv *problems);
