/* The table attempt: one run of a campaign's engine, from its start to its exit. */
#pragma once

#include "db/build.h"
#include "policy/state.h"

typedef struct Attempt {
    int64_t campaign_id;
    int64_t number; /* from 1 */
    int64_t started_at;
    int64_t ended_at;
    int64_t exit_status;
    Reason reason;
    char *detail;
    bool disk_was_full; /* its failure was put down to that, and spent no retry */
    bool logged;        /* all its output has been ingested */

    int64_t workers; /* those of fork mode; 0 for one plain process, ABSENT if that is not known */
    char *variant;   /* NULL if the target has none */
    char *levers;    /* a JSON array of names */
    int64_t build_id;
    char *program;
    char *digest;
    char *modules;
    char *build_args;
    char *revision;
} Attempt;

typedef LIST_OF(Attempt) AttemptList;

void attempt_done(Attempt *attempt);
void attempt_list_done(AttemptList *list);
json_t *attempt_to_json(const Attempt *attempt);

typedef struct NewAttempt {
    const Build *build;
    const char *variant;
    unsigned levers;
    int64_t workers;
    int64_t rss_limit;
} NewAttempt;

/* Now and then it also drops the campaign's attempts and changes from before the last thousand. */
int attempt_begin(Db *db, int64_t campaign_id, const NewAttempt *attempt, int64_t *ret_number);

typedef struct AttemptEnd {
    int64_t time;
    int64_t exit_status;
    Reason reason;
    const char *detail;
    bool disk_was_full;
} AttemptEnd;

/* Does nothing to one that has ended. */
int attempt_end(Db *db, int64_t campaign_id, int64_t number, const AttemptEnd *end);
int attempt_set_logged(Db *db, int64_t campaign_id, int64_t number);

/* The one that ran at a time. */
int attempt_get_at(Db *db, int64_t campaign_id, int64_t time, Attempt *attempt);
int attempt_get_last(Db *db, int64_t campaign_id, Attempt *attempt);

/* The latest limit of them, oldest first. */
int attempt_list(Db *db, int64_t campaign_id, int64_t limit, AttemptList *list);

/* The first attempt with each variant, build and number of workers. */
int attempt_list_distinct(Db *db, int64_t campaign_id, AttemptList *list);

/* Keeps only the attempts that attempt_list_distinct() gives, and the last ten. */
int attempt_prune(Db *db, int64_t campaign_id);
