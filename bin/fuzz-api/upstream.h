/* The one place that knows bitcoinfuzz-infra's names and units. An object of ours keeps its keys, and
 * gains theirs beside them. None shows the value of a variable. */
#pragma once

#include "db/crash.h"
#include "exchange.h"

/* Each fails as the database does. */
int upstream_campaign(Db *db, const Campaign *campaign, json_t **ret_object);
int upstream_summary(Db *db, const Campaign *campaign, json_t **ret_object);

/* Hides the values of build arguments anywhere within value, and returns it. */
json_t *upstream_hide_arguments(json_t *value);

json_t *upstream_target(const Target *target);
json_t *upstream_crash(const Crash *crash);
json_t *upstream_schedule(const json_t *listed); /* from a line of fuzz-schedule list --json */

/* From site->totals and site->targets, as they were last loaded. */
json_t *upstream_resources(const Site *site);
json_t *upstream_totals(const Site *site);

/* Reads the fields of a body that are settings, and adds their names to keys. */
int upstream_read_settings(Exchange *x, const json_t *body, Settings *settings, Strv *keys);

/* Refuses a variable that the target's configuration does not name. */
int upstream_check_variables(Exchange *x, const Settings *settings, const Target *target);
