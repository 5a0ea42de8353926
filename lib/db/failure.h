/* The table failure: what the engine printed when an input failed. A campaign keeps its first
 * hundred reports and its latest hundred. */
#pragma once

#include "db/db.h"

typedef struct FailureReport {
    int64_t campaign_id;
    int64_t attempt;
    int64_t time;
    char *kind;
    char *summary;
    char *artifact; /* the file's name, without its directory */
    char *report;
} FailureReport;

typedef LIST_OF(FailureReport) FailureReportList;

void failure_done(FailureReport *failure);
void failure_list_done(FailureReportList *list);
json_t *failure_to_json(const FailureReport *failure);

/* Does nothing if the same one is there. */
int failure_record(Db *db, const FailureReport *failure);

/* The campaign's latest for the artifact of that name. */
int failure_get_by_artifact(Db *db, int64_t campaign_id, const char *name, FailureReport *failure);

/* Oldest first. */
int failure_list(Db *db, int64_t campaign_id, FailureReportList *list);
