/* The settings that a request to start campaigns may override, under bitcoinfuzz-infra's names and units. */
#pragma once

#include "exchange.h"

/* Reads the fields of a body that are settings, and adds their names to keys. */
int overrides_read(Exchange *x, const json_t *body, Settings *settings, Strv *keys);

/* Refuses a variable that the target's configuration does not name. */
int overrides_check_variables(Exchange *x, const Settings *settings, const Target *target);
