#include "db/round.h"

#include "db/query.h"

static const Column columns[] = {
    PUBLIC(RoundRun, target, TEXT),
    PUBLIC(RoundRun, project, TEXT),
    PUBLIC(RoundRun, round_id, INTEGER),
    PUBLIC(RoundRun, ref, TEXT),
    PUBLIC_AS(RoundRun, revision, TEXT, "commit"),
    PUBLIC(RoundRun, engine, TEXT),
    PUBLIC(RoundRun, started_at, TIME),
    PUBLIC_AS(RoundRun, run_time, SPAN, "run_seconds"),
    PUBLIC(RoundRun, executions, INTEGER),
    PUBLIC(RoundRun, coverage_edges, INTEGER),
    PUBLIC(RoundRun, total_edges, INTEGER),
    PUBLIC(RoundRun, corpus_inputs, INTEGER),
    PUBLIC(RoundRun, new_inputs, INTEGER),
    PUBLIC(RoundRun, crashes, INTEGER),
    PUBLIC(RoundRun, timeouts, INTEGER),
    { 0 },
};

static const RowType type = { sizeof(RoundRun), columns };

DEFINE_LIST_DONE(round_run, RoundRunList, &type)

void round_run_done(RoundRun *run) {
    row_done(&type, run);
}

json_t *round_run_to_json(const RoundRun *run) {
    return row_to_json(&type, run);
}

int round_run_record(Db *db, const RoundRun *run) {
    return db_run(db, "INSERT OR REPLACE INTO round VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                  TEXT(run->target), TEXT(run->project), INT(run->round_id), TEXT(run->ref),
                  TEXT(run->revision), TEXT(run->engine), INT(run->started_at), INT(run->run_time),
                  INT(run->executions), INT(run->coverage_edges), INT(run->total_edges),
                  INT(run->corpus_inputs), INT(run->new_inputs), INT(run->crashes), INT(run->timeouts));
}

#define NEWEST_FIRST " ORDER BY started_at DESC, round_id DESC, project DESC LIMIT ?2"

int round_run_list(Db *db, const char *target, int64_t limit, RoundRunList *list) {
    return db_rows(db, &type, list, "SELECT * FROM round WHERE target = ?1" NEWEST_FIRST, TEXT(target),
                   INT(limit));
}

int round_run_list_before(Db *db, const RoundRun *run, int64_t limit, RoundRunList *list) {
    return db_rows(db, &type, list,
                   "SELECT * FROM round WHERE target = ?1"
                   " AND (started_at, round_id, project) < (?3, ?4, ?5)" NEWEST_FIRST,
                   TEXT(run->target), INT(limit), INT(run->started_at), INT(run->round_id),
                   TEXT(run->project));
}
