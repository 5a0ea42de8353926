/* The verbs. Each returns the exit status. */
#pragma once

#include "config/options.h"
#include "db/campaign.h"

enum {
    BUG_ARGUMENTS_MAX = 1000
};

typedef struct Call {
    ConfigChoice choice;
    bool json;
    const char *target;
    int64_t campaign_id;
    const char *state;
    const char *status;
    const char *sort;
    bool full;
    bool sarif;
    int64_t limit;
    bool publish;
    bool follow;
    char **arguments; /* after the verb; ends with NULL */

    Config config;
    Db *db;
} Call;

int verb_ingest(Call *call);
int verb_list(Call *call);
int verb_history(Call *call);
int verb_crashes(Call *call);
int verb_events(Call *call);
int verb_show(Call *call);
int verb_compare(Call *call);
int verb_metrics(Call *call);
int verb_follow_metrics(const Call *call); /* which opens the database itself */
int verb_bugs(Call *call);
int verb_bug(Call *call);
int verb_backup(Call *call);
int verb_restore(Call *call);

/* -ENOENT for a target with no campaign and no crash, so that a mistyped name does not give an empty list.
 * target may be NULL. */
int call_check_target(const Call *call, const char *target);

/* Reports the database's last failure. */
int call_fail(const Call *call);
