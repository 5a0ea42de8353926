/* The table round: what one target did in one round of fuzz-round(1). */
#pragma once

#include "db/db.h"

typedef struct RoundRun {
    char *target;
    char *project; /* "" for none */
    int64_t round_id;
    char *ref;
    char *revision;
    char *engine;
    int64_t started_at;
    int64_t run_time;
    int64_t executions;
    int64_t coverage_edges;
    int64_t total_edges;
    int64_t corpus_inputs;
    int64_t new_inputs;
    int64_t crashes;
    int64_t timeouts;
} RoundRun;

typedef LIST_OF(RoundRun) RoundRunList;

void round_run_done(RoundRun *run);
void round_run_list_done(RoundRunList *list);
json_t *round_run_to_json(const RoundRun *run);

/* Replaces the row of the same target, project and round. */
int round_run_record(Db *db, const RoundRun *run);

/* Newest first. */
int round_run_list(Db *db, const char *target, int64_t limit, RoundRunList *list);

/* Those that follow run in its target's list. */
int round_run_list_before(Db *db, const RoundRun *run, int64_t limit, RoundRunList *list);
