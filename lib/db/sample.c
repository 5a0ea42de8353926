#include "db/sample.h"

#include "db/query.h"

static const Column columns[] = {
    PUBLIC(Sample, time, TIME),
    PUBLIC_AS(Sample, run_time, SPAN, "run_seconds"),
    PUBLIC(Sample, executions, INTEGER),
    PUBLIC(Sample, exec_per_second, REAL),
    PUBLIC(Sample, coverage_edges, INTEGER),
    ENUM(Sample, edges_caveat, "edges_caveat", edges_caveat_names),
    PUBLIC(Sample, features, INTEGER),
    PUBLIC(Sample, corpus_inputs, INTEGER),
    { 0 },
};

static const RowType type = { sizeof(Sample), columns };

DEFINE_LIST_DONE(sample, SampleList, &type)

json_t *sample_to_json(const Sample *sample) {
    return row_to_json(&type, sample);
}

/* Run time is cut into equal steps, and each keeps its latest sample, numbered with the second at
 * which the step ends. A step doubles whenever there would be too many. Number 0 is the first. */
int sample_take(Db *db, int64_t campaign_id) {
    int64_t run_time = 0, last = ABSENT, step = 1;

    int r = db_integer(db, &run_time, "SELECT run_time FROM campaign WHERE id = ?1", INT(campaign_id));
    if (r == 0)
        r = db_integer(db, &last, "SELECT max(number) FROM sample WHERE campaign_id = ?1", INT(campaign_id));
    if (r < 0)
        return r;

    while (run_time / SECOND / step >= SAMPLES_MAX - 1)
        step *= 2;
    const int64_t number = last == ABSENT ? 0 : (run_time / SECOND / step + 1) * step;
    if (number != last && step > 1)
        r = db_run(
            db,
            "DELETE FROM sample WHERE campaign_id = ?1 AND number NOT IN (SELECT max(number) FROM sample"
            " WHERE campaign_id = ?1 AND (number + ?2 - 1) / ?2 * ?2 != ?3 GROUP BY (number + ?2 - 1) / ?2)",
            INT(campaign_id), INT(step), INT(number));
    if (r < 0)
        return r;
    return db_run(
        db,
        "INSERT OR REPLACE INTO sample SELECT id, ?2, last_status_at, run_time, executions,"
        " exec_per_second, coverage_edges, features, corpus_inputs,"
        " (SELECT variant FROM attempt WHERE campaign_id = ?1 AND number = attempt_count), edges_caveat"
        " FROM campaign WHERE id = ?1",
        INT(campaign_id), INT(number));
}

int sample_list(Db *db, int64_t campaign_id, SampleList *list) {
    return db_rows(
        db, &type, list,
        "SELECT time, run_time, executions, iif(fits, exec_per_second, NULL) AS exec_per_second,"
        " iif(fits, coverage_edges, NULL) AS coverage_edges, iif(fits, features, NULL) AS features,"
        " iif(fits, corpus_inputs, NULL) AS corpus_inputs, iif(fits, edges_caveat, NULL) AS edges_caveat"
        " FROM (SELECT sample.*, ifnull(variant = coverage_variant, 1) AS fits"
        "  FROM sample JOIN campaign ON id = campaign_id WHERE campaign_id = ?1) ORDER BY number",
        INT(campaign_id));
}
