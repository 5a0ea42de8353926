/* A mistake in the configuration must not keep anyone from seeing or stopping the campaigns that run. So each
 * unit notes, in the default state directory, which directories the file last named. */
#pragma once

#include "config/config.h"

void config_remember(const Config *config);

/* As config_load(). But if the file is broken and was noted, returns 1 with the reason in error,
 * and a configuration that has those directories and the defaults. */
int config_load_or_recall(const ConfigChoice *choice, Config *ret_config, Error *error);
