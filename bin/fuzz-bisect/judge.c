#include "judge.h"

#include <fcntl.h>
#include <inttypes.h>
#include <math.h>

#include "artifact/artifact.h"
#include "base/path.h"
#include "base/text.h"
#include "control/replay.h"
#include "digest/digest.h"
#include "libraries.h"
#include "target/runners.h"
#include "target/sanitizers.h"
#include "trial.h"

/* The chances that all runs miss a bug that is there: in a step, and in the confirmation of an answer. */
#define MISS_IN_STEP 0.05
#define MISS_IN_ANSWER 0.0005

enum {
    CALIBRATING_FAILURES = 8,
    CALIBRATING_HANGS = 3, /* each takes the whole time limit */
    FIRST_FAILURE_RUNS = 10,
    FLAKY_FIRST_FAILURE_RUNS = 100,
    CALIBRATING_RUNS_MAX = 300,
    RUNS_MAX = 1000,
};

static int save(const Judge *judge, Error *error) {
    AUTO_FREE char *text = json_format(judge->journal);
    return shelf_write(judge->builder->shelf, judge->journal_name, text, strlen(text), error);
}

static void set_reference(Judge *judge, const char *commit, const char *report) {
    signature_done(&judge->signature);
    judge->signature = replay_sign(judge->builder->config, judge->example->target, report);
    free(judge->reference);
    judge->reference = xcalloc(1, sizeof(Point));
    *judge->reference = point_of(commit);
}

static unsigned sanitizers_in_report(const char *report) {
    static const struct {
        const char *words;
        unsigned sanitizers;
    } reporters[] = {
        { "AddressSanitizer: ", SANITIZER_ADDRESS },
        { "LeakSanitizer: ", SANITIZER_ADDRESS | SANITIZER_LEAK },
        { "MemorySanitizer: ", SANITIZER_MEMORY },
        { "ThreadSanitizer: ", SANITIZER_THREAD },
        { ": runtime error: ", SANITIZER_UNDEFINED },
    };
    unsigned sanitizers = 0;

    for (size_t i = 0; i < ARRAY_SIZE(reporters); i++)
        sanitizers |= strstr(report, reporters[i].words) ? reporters[i].sanitizers : 0;
    return sanitizers;
}

/* A journal counts only for the same input, built in the same way. */
static void load_journal(Judge *judge, const Buffer *input) {
    AUTO_FREE char *path = shelf_path(judge->builder->shelf, judge->journal_name);
    char sha1[SHA1_HEX_SIZE + 1];

    digest_sha1(buffer_text(input), input->size, sha1);
    AUTO_FREE char *subject = xasprintf("%s %s %s", judge->builder->key, judge->example->target, sha1);
    judge->journal = json_load_file(path, 0, NULL);
    if (!streq_or_null(json_get_text(judge->journal, "subject"), subject)) {
        json_decref(judge->journal);
        judge->journal = must_have(json_pack("{s:s, s:{}}", "subject", subject, "points"));
    }
}

int judge_open(Judge *judge, Builder *builder, const Bug *bug, const Example *example, Error *error) {
    AUTO_FREE char *name = xasprintf("bug-%" PRId64 ".input", bug->id);
    CLEANUP(buffer_done) Buffer input = { 0 };

    *judge = (Judge){ .builder = builder,
                      .bug = bug,
                      .example = example,
                      .input = shelf_path(builder->shelf, name),
                      .journal_name = xasprintf("bug-%" PRId64 ".json", bug->id),
                      .signature = replay_sign(builder->config, example->target, example->report),
                      .runs = MAX(example->runs, 1),
                      .failures = MAX(example->reproduced, 1) };
    ACT_AS(builder->shelf->owner);
    if (target_program(builder->target))
        judge->witnesses =
            sanitizers_in_report(example->report) & sanitizers_of_program(target_program(builder->target));
    const int r = artifact_read(AT_FDCWD, example->input, &input);
    if (r < 0)
        return error_set(error, r, "cannot read %s: %m", example->input);
    load_journal(judge, &input);
    return shelf_write(builder->shelf, name, input.data, input.size, error);
}

void judge_done(Judge *judge) {
    free(judge->input);
    free(judge->journal_name);
    json_decref(judge->journal);
    free(judge->reference);
    signature_done(&judge->signature);
}

void judge_finish(const Judge *judge) {
    AUTO_FREE char *journal = shelf_path(judge->builder->shelf, judge->journal_name);
    ACT_AS(judge->builder->shelf->owner);

    (void) unlink(journal);
    (void) unlink(judge->input);
}

/* How many clean runs it takes to miss the bug with only that chance. The rate at which it fails is taken at
 * the low end of what was seen: the lower bound of Wilson's interval, at 95%. */
static int64_t runs_for(const Judge *judge, double miss) {
    const double n = (double) judge->runs, p = (double) judge->failures / n, z = 1.645;
    const double rate =
        (p + z * z / (2 * n) - z * sqrt(p * (1 - p) / n + z * z / (4 * n * n))) / (1 + z * z / n);
    return (int64_t) ceil(log(miss) / log(1 - rate));
}

bool judge_is_unsure(const Judge *judge) {
    return runs_for(judge, MISS_IN_ANSWER) > RUNS_MAX;
}

static const json_t *entry_of(const Judge *judge, const Point *point) {
    AUTO_FREE char *name = point_name(point);
    return json_object_get(json_object_get(judge->journal, "points"), name);
}

Judgement judge_recall(const Judge *judge, const Point *point) {
    const int64_t verdict = json_get_count(entry_of(judge, point), "verdict");
    return verdict > JUDGED_UNTRIED && verdict <= JUDGED_NO_BUILD ? (Judgement) verdict : JUDGED_UNTRIED;
}

const char *judge_words(const Judge *judge, const Point *point) {
    const Judgement verdict = judge_recall(judge, point);
    if (verdict == JUDGED_HAS_BUG || verdict == JUDGED_CLEAN)
        return verdict == JUDGED_HAS_BUG ? "has the bug" : "passes";
    return json_get_text(entry_of(judge, point), "words") ?: "was not tried";
}

static int record(Judge *judge, const Point *point, const Trial *trial, Error *error) {
    AUTO_FREE char *name = point_name(point);
    json_t *entry = must_have(json_object());

    json_put_count(entry, "verdict", trial_judgement(trial));
    json_put_count(entry, "runs", trial->is_of_copy ? 0 : trial->runs);
    json_put_text(entry, "words", trial->words);
    (void) json_object_set_new(json_object_get(judge->journal, "points"), name, entry);
    return save(judge, error) ?: (int) trial_judgement(trial);
}

bool judge_trusts_copies(const Judge *judge) {
    return !json_object_get(judge->journal, "copy_has_misled");
}

/* Readies a trial of what the shelf has of the point, or with only_sure of an image alone. Returns whether it
 * has that. */
static int begin_from_shelf(const Judge *judge, const Point *point, bool only_sure, Trial *trial,
                            Error *error) {
    const Builder *builder = judge->builder;
    CLEANUP(built_done) Built built = { 0 };

    if (!builder_find(builder, point, &built) || (only_sure && !built.image))
        return false;
    if (built.failure) {
        *trial = (Trial){ .cannot_run = true, .words = TAKE(built.failure) };
        return true;
    }
    if (built.program) {
        CLEANUP(library_path_done) LibraryPath libraries = library_path_of(builder->scratch, built.program);
        if (libraries.names_checkout || !judge_trusts_copies(judge))
            return false;
    }
    /* A copy has links into our checkout, where some other commit may lie by now. */
    scratch_clear(builder->scratch);
    return trial_begin(judge, &built, NULL, trial, error) ?: true;
}

static int begin_from_build(const Judge *judge, const Point *point, Trial *trial, Error *error) {
    CLEANUP(built_done) Built built = { 0 };
    AUTO_FREE char *directory = NULL;

    const int r = builder_build(judge->builder, point, &built, &directory, error);
    if (r < 0 || !built.failure)
        return r ?: trial_begin(judge, &built, directory, trial, error);
    trial_done(trial);
    *trial = (Trial){ .cannot_run = true, .words = TAKE(built.failure) };
    return 0;
}

int judge_try(Judge *judge, const Point *point, bool confirms, Error *error) {
    const int64_t sure_runs = MIN(runs_for(judge, MISS_IN_ANSWER), RUNS_MAX);
    const Judgement earlier = judge_recall(judge, point);
    CLEANUP(trial_done) Trial trial = { 0 };

    if (earlier != JUDGED_UNTRIED &&
        (earlier != JUDGED_CLEAN || !confirms || json_get_count(entry_of(judge, point), "runs") >= sure_runs))
        return (int) earlier;

    int r = begin_from_shelf(judge, point, confirms, &trial, error);
    const bool is_shelved = r > 0;
    if (is_shelved)
        r = trial_run(judge, point, &trial,
                      confirms ? sure_runs : MIN(runs_for(judge, MISS_IN_STEP), RUNS_MAX), 1, error);
    /* A copy may fail to run, or fail in another way, only for lack of its checkout. */
    const bool is_doubtful =
        trial.is_of_copy && trial.failures == 0 && trial_judgement(&trial) != JUDGED_CLEAN;
    /* The runs of a confirmation cost less than building it again for them. */
    if (r == 0 && (!is_shelved || is_doubtful))
        r = begin_from_build(judge, point, &trial, error)
                ?: trial_run(judge, point, &trial, sure_runs, 1, error);
    if (r < 0)
        return r;
    if ((is_doubtful && trial_judgement(&trial) <= JUDGED_CLEAN) ||
        (earlier == JUDGED_CLEAN && trial.failures > 0))
        (void) json_object_set_new(judge->journal, "copy_has_misled", json_true());
    if (trial_judgement(&trial) == JUDGED_CLEAN && judge->witnesses &&
        !(trial.sanitizers & (judge->witnesses | SANITIZER_UNKNOWN))) {
        trial.cannot_run = true;
        str_replace(&trial.words, xstrdup("is built without the sanitizer that sees the bug"));
    }
    return record(judge, point, &trial, error);
}

static bool recall_calibration(Judge *judge, const Point *point) {
    const json_t *stored = json_object_get(judge->journal, "calibration");

    if (!streq_or_null(json_get_text(stored, "commit"), point->commit.name) ||
        !json_get_text(stored, "report"))
        return false;
    set_reference(judge, point->commit.name, json_get_text(stored, "report"));
    judge->witnesses = (unsigned) MAX(json_get_count(stored, "witnesses"), 0);
    judge->runs = MAX(json_get_count(stored, "runs"), 1);
    judge->failures = MIN(MAX(json_get_count(stored, "failures"), 1), judge->runs);
    return true;
}

static int measure(Judge *judge, const Point *point, Trial *trial, Error *error) {
    const bool is_flaky = judge->example->reproduced < judge->example->runs;
    const int64_t enough = judge->signature.kind == KIND_TIMEOUT ? CALIBRATING_HANGS : CALIBRATING_FAILURES;

    const int r =
        trial_run(judge, point, trial, is_flaky ? FLAKY_FIRST_FAILURE_RUNS : FIRST_FAILURE_RUNS, 1, error);
    return r < 0 || trial->failures == 0
               ? r
               : trial_run(judge, point, trial, CALIBRATING_RUNS_MAX, enough, error);
}

int judge_calibrate(Judge *judge, const Point *point, Error *error) {
    CLEANUP(trial_done) Trial trial = { 0 };

    if (recall_calibration(judge, point))
        return true;
    int r = begin_from_shelf(judge, point, false, &trial, error);
    if (r > 0)
        r = measure(judge, point, &trial, error);
    const bool copy_has_missed = trial.is_of_copy && trial.failures == 0;
    if (r == 0 && trial.failures == 0)
        r = begin_from_build(judge, point, &trial, error) ?: measure(judge, point, &trial, error);
    if (r < 0)
        return r;
    if (trial.failures == 0)
        return error_set(error, false, "%s", trial.words ?: "passes");

    json_t *stored = must_have(json_pack("{s:s, s:I, s:I}", "commit", point->commit.name, "runs",
                                         (json_int_t) trial.runs, "failures", (json_int_t) trial.failures));
    json_put_text(stored, "report", trial.report);
    json_put_count(stored, "witnesses", sanitizers_in_report(trial.report) & trial.sanitizers);
    (void) json_object_set_new(judge->journal, "calibration", stored);
    (void) json_object_clear(json_object_get(judge->journal, "points"));
    if (copy_has_missed)
        (void) json_object_set_new(judge->journal, "copy_has_misled", json_true());
    r = record(judge, point, &trial, error);
    return r < 0 ? r : recall_calibration(judge, point);
}
