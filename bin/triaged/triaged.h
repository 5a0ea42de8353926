/* triaged works through the database, one replay at a time. Killed at any point, it loses only
 * the replay in hand. */
#pragma once

#include "campaign/staging.h"
#include "cli/daemon.h"
#include "db/crash.h"
#include "db/example.h"
#include "db/queue.h"

/* What we last saw of a target's build. */
typedef struct Sighting {
    char *word;  /* as fuzz-exec takes it */
    char *stamp; /* NULL if it cannot run */
    int64_t stale_at;
} Sighting;

typedef struct Triage {
    Daemon daemon;
    Staging staging;
    DB_LIST(Sighting) sightings;
    int64_t last_build_id;
    Strv put_off; /* the ids of examples whose last replay told nothing */
    int64_t put_off_until;
    Strv strangers; /* targets that another configuration is running in this state */
    int64_t strangers_until;
    int64_t next_review;
    char *last_problem;
} Triage;

/* One run of fuzz-triage. */
typedef struct Replay {
    const char *target;
    int64_t campaign_id;
    const char *input;
    Strv options;   /* the verb, and its own */
    Urgency yields; /* it gives way to a crash that is more urgent than this */
    int64_t build;  /* one of those that are kept; 0 for the present one */

    json_t *finding; /* NULL if it could not run */
    char *problem;
    char *stamp; /* of the build that it ran */
    int64_t spent;

    /* From replay_trace(), or NULL. */
    char *first_bad_revision;
    char *last_good_revision;
} Replay;

/* replay.c. Returns 0, or -ECANCELED if it gave way or we are stopping. */
int replay_run(Triage *triage, Replay *replay);
void replay_done(Replay *replay);
char *triage_scratch(const Triage *triage, const char *name);

/* builds.c. The stamp is borrowed, and NULL if the target cannot run. */
const char *build_stamp(Triage *triage, const char *target, int64_t campaign_id, bool fresh);
void builds_done(Triage *triage);

/* trace.c: if a replay has found a new bug or a regression, tries its input on the older builds that are
 * kept. Returns as replay_run() does. */
int replay_trace(Triage *triage, Replay *replay);

/* jobs.c: each returns 0 or the database's failure. */
int job_triage(Triage *triage, int64_t crash_id, Urgency urgency);
int job_minimise(Triage *triage, int64_t example_id);
int job_recheck(Triage *triage, int64_t example_id);

/* filing.c */

/* Gives an example the replay's input and report. *ret_old is a file to remove after the commit. */
int example_adopt(Triage *triage, Example *example, const Replay *replay, const char *input, char **ret_old);

/* Files a finding under its bug, which it may make or reopen. Within a transaction. */
int finding_file(Triage *triage, const Replay *replay, int64_t found_at, int64_t *ret_example_id,
                 char **ret_old);

/* Gives the replay's revisions to a bug that is new, or marked fixed. found_at may be NULL. */
int revisions_file(Db *db, int64_t bug_id, bool is_new, const char *found_at, const Replay *replay);

/* Signs each kept report again whose rules or pattern have changed. Announces nothing. */
int examples_rebucket(Triage *triage);
