/* Campaigns, targets, crashes and totals as the API shows them. Each object has our keys, and beside them
 * aliases with the names and units of bitcoinfuzz-infra's API. None shows the value of a variable. */
#pragma once

#include "backend.h"
#include "db/crash.h"

/* Each fails as the database does. */
int view_campaign(Db *db, const Campaign *campaign, json_t **ret_object);
int view_summary(Db *db, const Campaign *campaign, json_t **ret_object);

json_t *view_target(const Target *target);
json_t *view_crash(const Crash *crash);
json_t *view_schedule(const json_t *listed); /* from a line of fuzz-schedule list --json */

/* From backend->totals and backend->targets, as they were last loaded. */
json_t *view_resources(const Backend *backend);
json_t *view_totals(const Backend *backend);
