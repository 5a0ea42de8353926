/* Checking the mismatches that were counted as duplicates by their printed pair of modules alone. The pair's
 * other module may have a fault of its own, whose only artifact would then be removed.
 *
 * The check runs the inputs without the known suspects. An input on which only those are wrong then passes,
 * and one run shows that for many inputs at once. */
#include "base/text.h"
#include "job.h"

enum {
    BATCH_SIZE = 256
};

typedef struct VerifyBatch {
    CrashList crashes;
    Finding findings[BATCH_SIZE]; /* one whose file has gone has no input */
    Finding subject;
    char *keys; /* of the modules that are no suspects; NULL if they are too few to compare */
    int64_t example_id;
} VerifyBatch;

static void batch_done(VerifyBatch *batch) {
    for (size_t i = 0; i < batch->crashes.count; i++)
        finding_done(&batch->findings[i]);
    finding_done(&batch->subject);
    crash_list_done(&batch->crashes);
    free(batch->keys);
}

static char *keys_of_the_others(const Example *example) {
    AUTO_JSON json_t *answers = example->answers ? json_loads(example->answers, 0, NULL) : NULL;
    CLEANUP(strv_done) Strv keys = { 0 };

    for (size_t i = 0; i < json_array_size(answers); i++) {
        const json_t *row = json_array_get(answers, i);
        if (!json_is_true(json_object_get(row, "suspect")) && !json_get_text(row, "failure"))
            strv_add(&keys, json_get_text(row, "key") ?: "");
    }
    return keys.count >= 2 ? strv_join(&keys, ",") : NULL;
}

static int mark_verified(Db *db, const VerifyBatch *batch, size_t start, size_t end) {
    int r = db_begin(db, TRANSACTION_LIGHT);
    for (size_t i = start; r == 0 && i < end; i++)
        r = crash_set_verified(db, batch->crashes.items[i].id);
    return db_end(db, r);
}

/* Replays one crash with each module, and moves it to the bug that it belongs to. */
static int file_anew(JobContext *job, VerifyBatch *batch, size_t index) {
    CLEANUP(crash_done) Crash crash = { 0 };
    CLEANUP(strv_done) Strv unused = { 0 };
    Finding *finding = &batch->findings[index];
    Db *db = job->triage->daemon.db;
    int64_t moved_to;

    int r = finding_replay(job, finding, 1, 0);
    if (r == 0 && (r = finding_is_news(job->triage, finding)) > 0)
        r = finding_confirm(job, finding) ?: finding_trace(job, finding);
    if (r < 0)
        return r;

    r = db_begin(db, TRANSACTION_DURABLE) ?: crash_get(db, batch->crashes.items[index].id, &crash);
    if (r == 0 && finding->report && crash.example_id == batch->example_id)
        r = crash_file(job->triage, &crash, finding, &moved_to, &unused);
    return triage_commit(job->triage, r ?: crash_set_verified(db, crash.id), &unused);
}

/* Halves a range that fails, down to the inputs that do. */
static int verify(JobContext *job, VerifyBatch *batch, size_t start, size_t end) {
    CLEANUP(strv_done) Strv inputs = { 0 };

    for (size_t i = start; i < end; i++)
        if (batch->findings[i].input)
            strv_add(&inputs, batch->findings[i].input);
    const int passes =
        inputs.count == 0 ? true : finding_inputs_pass(job, &batch->subject, batch->keys, &inputs);
    if (passes != false)
        return passes < 0 ? passes : mark_verified(job->triage->daemon.db, batch, start, end);
    if (end - start == 1)
        return file_anew(job, batch, start);

    const size_t middle = start + (end - start) / 2;
    return verify(job, batch, start, middle) ?: verify(job, batch, middle, end);
}

int job_verify(JobContext *job, int64_t example_id) {
    CLEANUP(example_done) Example example = { 0 };
    CLEANUP(batch_done) VerifyBatch batch = { .example_id = example_id };
    Db *db = job->triage->daemon.db;

    int r = example_get(db, example_id, &example)
                ?: crash_list_unverified(db, example_id, BATCH_SIZE, &batch.crashes);
    if (r < 0)
        return r;
    batch.subject = finding_of_example(&example);
    batch.keys = keys_of_the_others(&example);
    for (size_t i = 0; batch.keys && (r == 0 || r == -ENOENT) && i < batch.crashes.count; i++)
        r = finding_of_crash(job, &batch.crashes.items[i], example.variant, &batch.findings[i]);
    return r < 0 && r != -ENOENT ? r : verify(job, &batch, 0, batch.crashes.count);
}
