/* What is known of the modules of a differential campaign. It is kept in the campaign's own row.
 * A survey runs each module alone on a sample of the corpus, and counts its answers. */
#pragma once

#include "db/campaign.h"

/* For the launcher: the names that the engine has listed. A campaign that has none stored is not
 * differential. */
int survey_set_loaded(Db *db, int64_t campaign_id, const Strv *names);

typedef struct Survey {
    const json_t *modules; /* for each module, an object as in fuzzpipe-differential(7); NULL for no sample */
    const char *problem;   /* NULL if the campaign compares as it should */
    const char *stamp;     /* of the build */
    int64_t run_time;      /* the campaign's, when the sample was taken */
} Survey;

int survey_save(Db *db, int64_t campaign_id, const Survey *survey);

/* The target's campaigns that have module_shares, the latest survey first. The list ends with the first
 * whose last attempt ran all modules, since older surveys add nothing to that one. */
int survey_list_recent(Db *db, const char *target, CampaignList *list);
