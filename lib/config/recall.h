/* A slip in the configuration must not cut anyone off from the campaigns that run. So each unit
 * notes the directories that the file last named, in the default state directory. */
#pragma once

#include "config/config.h"

void config_remember(const Config *config);

/* As config_load(). But if the file is broken and was noted, returns 1 with the reason in error,
 * and a configuration that has those directories and the defaults. */
int config_load_or_recall(const ConfigChoice *choice, Config *ret_config, Error *error);
