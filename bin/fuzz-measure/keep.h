/* The reports in STATE/coverage; coverage/report.h reads them. */
#pragma once

#include "coverage/report.h"
#include "material.h"

/* Makes a copy of the report the target's latest, with summary in place of its own. made is from the sandbox,
 * and is not open if there is only the summary. The copy is put together in scratch, a staging directory,
 * where it also leaves the report that it replaces. */
int keep_report(const Material *material, const CoverageReport *made, const json_t *summary,
                const char *scratch, Error *error);

/* Removes the reports of targets that are gone. */
void keep_prune(const Config *config, Db *db);
