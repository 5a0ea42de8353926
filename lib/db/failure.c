#include "db/failure.h"

#include "db/query.h"

static const Column columns[] = {
    PRIVATE(FailureReport, campaign_id, INTEGER),
    PUBLIC(FailureReport, attempt, INTEGER),
    PUBLIC(FailureReport, time, TIME),
    PUBLIC(FailureReport, kind, TEXT),
    PUBLIC(FailureReport, summary, TEXT),
    PUBLIC(FailureReport, artifact, TEXT),
    PUBLIC(FailureReport, report, TEXT),
    { 0 },
};

static const RowType type = { sizeof(FailureReport), columns };

DEFINE_LIST_DONE(failure, FailureReportList, &type)

void failure_done(FailureReport *failure) {
    row_done(&type, failure);
}

json_t *failure_to_json(const FailureReport *failure) {
    return row_to_json(&type, failure);
}

int failure_record(Db *db, const FailureReport *failure) {
    const int r =
        db_run(db,
               "INSERT INTO failure (campaign_id, attempt, time, kind, summary, artifact, report)"
               " SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7 WHERE NOT EXISTS (SELECT 1 FROM failure"
               "  WHERE campaign_id = ?1 AND attempt IS ?2 AND time = ?3 AND kind = ?4"
               "  AND summary IS ?5 AND artifact IS ?6)",
               INT(failure->campaign_id), INT(failure->attempt), INT(failure->time), TEXT(failure->kind),
               TEXT(failure->summary), TEXT(failure->artifact), TEXT(failure->report));
    if (r < 0)
        return r;
    return db_run(
        db,
        "DELETE FROM failure WHERE campaign_id = ?1"
        " AND id > (SELECT id FROM failure WHERE campaign_id = ?1 ORDER BY id LIMIT 1 OFFSET 99)"
        " AND id < (SELECT id FROM failure WHERE campaign_id = ?1 ORDER BY id DESC LIMIT 1 OFFSET 99)",
        INT(failure->campaign_id));
}

int failure_get_by_artifact(Db *db, int64_t campaign_id, const char *name, FailureReport *failure) {
    return db_row(db, &type, failure,
                  "SELECT * FROM failure WHERE campaign_id = ?1 AND artifact = ?2 ORDER BY id DESC",
                  INT(campaign_id), TEXT(name));
}

int failure_list(Db *db, int64_t campaign_id, FailureReportList *list) {
    return db_rows(db, &type, list, "SELECT * FROM failure WHERE campaign_id = ?1 ORDER BY id",
                   INT(campaign_id));
}
