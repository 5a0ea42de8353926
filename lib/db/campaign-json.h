/* A campaign as JSON, and its two columns that hold JSON. db/campaign.h declares the public part; this
 * header is for campaign.c. */
#pragma once

#include "db/campaign.h"
#include "db/query.h"

extern const RowType campaign_row_type;

/* The inverses of campaign_overrides() and campaign_command(). The second gives NULL for no command. */
char *campaign_format_overrides(const Settings *overrides);
char *campaign_format_command(const Strv *command);
