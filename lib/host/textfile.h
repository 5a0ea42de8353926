/* Our files in node_exporter's textfile directory. */
#pragma once

#include "config/config.h"

#define TEXTFILE_CAMPAIGNS "fuzzpipe.prom"
#define TEXTFILE_BUILDS "fuzzpipe-builds.prom"
#define TEXTFILE_BUDGET "fuzzpipe-budget.prom"
#define TEXTFILE_HEALTH "fuzzpipe-health.prom"

/* Checks that we can write there. Makes the directory, unless it is node_exporter's own. */
int textfile_prepare(const Config *config, Error *error);

/* Whether that would succeed. Makes nothing. */
int textfile_check(const Config *config, Error *error);

/* The file for the metrics of an instance's engine; the caller's to free. */
char *textfile_of_instance(const Config *config, const char *instance);
void textfile_remove_instance(const Config *config, const char *instance);
