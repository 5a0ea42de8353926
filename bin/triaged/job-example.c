/* What a new example still needs: its other runs, and a smaller input. */
#include "base/text.h"
#include "job.h"

int job_reread(JobContext *job, const Example *before, Example *now) {
    Db *db = job->triage->daemon.db;
    int r = db_begin(db, TRANSACTION_DURABLE);
    if (r >= 0)
        r = example_get(db, before->id, now);
    if (r < 0)
        return r;
    return streq(now->input, before->input) && streq(now->stamp, before->stamp) &&
           streq(now->signature, before->signature) && now->outdated == before->outdated;
}

int job_confirm(JobContext *job, int64_t example_id) {
    CLEANUP(example_done) Example example = { 0 }, now = { 0 };
    Db *db = job->triage->daemon.db;

    int r = example_get(db, example_id, &example);
    if (r < 0)
        return r;
    CLEANUP(finding_done) Finding finding = finding_of_example(&example);
    finding.report = xstrdup(example.report);
    finding.signature = triage_sign(job->triage, example.target, example.report, false);
    finding.runs = example.runs;
    finding.reproduced = example.reproduced;
    r = finding_confirm(job, &finding);
    if (r < 0)
        return r;

    r = job_reread(job, &example, &now);
    if (r > 0) {
        now.runs = finding.runs;
        now.reproduced = streq(finding.signature.id, now.signature) ? finding.reproduced : now.reproduced;
        now.unconfirmed = false;
        r = example_save(db, &now);
    }
    return db_end(db, r);
}

int job_minimise(JobContext *job, int64_t example_id) {
    CLEANUP(example_done) Example example = { 0 }, now = { 0 };
    CLEANUP(strv_done) Strv unused = { 0 };
    Db *db = job->triage->daemon.db;

    int r = example_get(db, example_id, &example);
    if (r < 0)
        return r;
    CLEANUP(finding_done) Finding finding = finding_of_example(&example);
    r = finding_minimise(job, &finding, example.signature);
    /* The minimiser does not ask the modules about a mismatch that has no suspects. */
    if (r == 0 && example.answers && !finding.signature.answers)
        r = finding_ask_modules(job, &finding);
    if (r < 0)
        return r;

    r = job_reread(job, &example, &now);
    if (r > 0) {
        const bool is_same = streq(finding.signature.id, example.signature);
        now.minimised = true;
        r = is_same ? example_adopt(job->triage, &now, &finding, &unused) : 0;
        r = r ?: example_save(db, &now);
    }
    return triage_commit(job->triage, r, &unused);
}
