#include "judge.h"

#include <fcntl.h>
#include <inttypes.h>
#include <math.h>

#include "artifact/artifact.h"
#include "base/path.h"
#include "base/text.h"
#include "build/recipe.h"
#include "control/replay.h"
#include "digest/digest.h"
#include "likeness.h"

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

/* Some runs of the input on one build. */
typedef struct Trial {
    Strv arguments;
    int64_t runs, failures, others;
    char *report; /* of the first run that has shown the bug */
    char *words;  /* of the last that has not, unless it passed */
    bool cannot_run;
} Trial;

static void trial_done(Trial *trial) {
    strv_done(&trial->arguments);
    free(trial->report);
    free(trial->words);
    *trial = (Trial){ 0 };
}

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

static bool names_checkout(const Judge *judge, const char *text) {
    AUTO_FREE char *ours = scratch_translate(judge->builder->scratch, text);
    return !streq(ours, text);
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
                      .failures = MAX(example->reproduced, 1),
                      .needs_checkout = true };
    ACT_AS(builder->shelf->owner);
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

/* directory is NULL for a copy on the shelf, which then runs in its own folder if the target runs in the
 * project. */
static Trial trial_new(const Judge *judge, const Built *built, const char *directory) {
    const Builder *builder = judge->builder;
    AUTO_FREE char *beside = built->program ? path_dirname(built->program) : NULL;
    Trial trial = { 0 };

    strv_add_all(&trial.arguments, built->image ? "--image" : "--with", built->image ?: built->program);
    if (!directory && beside && !recipe_needs_output(builder->scratch->origin->source) &&
        names_checkout(judge, builder->target->directory))
        directory = beside;
    if (directory)
        strv_add_all(&trial.arguments, "--directory", directory);
    STRV_FOREACH (assignment, &builder->target->settings.env)
        if (built->program && names_checkout(judge, assignment)) {
            strv_add(&trial.arguments, "--env");
            strv_take(&trial.arguments, scratch_translate(builder->scratch, assignment));
        }
    example_add_selector(judge->example, &trial.arguments);
    return trial;
}

/* Runs it until it has had so many runs, or so many have shown the bug, or it is seen to fail otherwise. */
static int trial_run(Judge *judge, const Point *point, Trial *trial, int64_t runs, int64_t failures,
                     Error *error) {
    const Builder *builder = judge->builder;
    const Replay replay = { builder->config, judge->example->target,    &trial->arguments,
                            judge->input,    builder->scratch->signals, &builder->shelf->owner };
    AUTO_FREE char *compared = NULL;
    bool is_same = false;

    while (trial->runs < runs && trial->failures < failures &&
           !(trial->runs >= 2 && trial->others == trial->runs)) {
        AUTO_FREE char *report = NULL;
        const int r = replay_once(&replay, &report, error);
        if (r == -ENOEXEC) {
            trial->cannot_run = true;
            str_replace(&trial->words, xasprintf("does not run: %s", error->message));
            return 0;
        }
        if (r < 0)
            return r;
        trial->runs++;
        if (!report)
            continue;

        CLEANUP(signature_done) Signature seen = replay_sign(builder->config, judge->example->target, report);
        AUTO_FREE char *identity = xasprintf("%s%s", seen.id, seen.site);
        if (!streq_or_null(compared, identity))
            is_same = sightings_show_one_fault(builder->scratch->repository,
                                               (Sighting){ judge->reference, &judge->signature },
                                               (Sighting){ point, &seen });
        str_replace(&compared, TAKE(identity));
        trial->failures += is_same;
        trial->others += !is_same;
        if (!is_same)
            str_replace(&trial->words, xasprintf("fails in another way: %s", seen.title));
        else if (!trial->report)
            trial->report = TAKE(report);
    }
    return 0;
}

static Judgement judgement_of(const Trial *trial) {
    if (trial->failures > 0)
        return JUDGED_HAS_BUG;
    if (trial->cannot_run)
        return JUDGED_NO_BUILD;
    return trial->others > 0 ? JUDGED_OTHER : JUDGED_CLEAN;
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

static int record(Judge *judge, const Point *point, Judgement verdict, int64_t runs, const char *words,
                  Error *error) {
    AUTO_FREE char *name = point_name(point);
    json_t *entry = must_have(json_object());

    json_put_count(entry, "verdict", verdict);
    json_put_count(entry, "runs", runs);
    json_put_text(entry, "words", words);
    (void) json_object_set_new(json_object_get(judge->journal, "points"), name, entry);
    return save(judge, error) ?: (int) verdict;
}

/* Gives the build to run: in our checkout, or else its copy, with no checkout that it could lean on. */
static int obtain(Judge *judge, const Point *point, Built *built, char **ret_directory, Error *error) {
    Builder *builder = judge->builder;

    const bool is_shelved = builder_find(builder, point, built);
    if (!is_shelved || (judge->needs_checkout && built->program)) {
        built_done(built);
        const int r = builder_build(builder, point, built, ret_directory, error);
        if (r < 0 || judge->needs_checkout || !built->program)
            return r;
        built_done(built);
        str_replace(ret_directory, NULL);
        if (!builder_find(builder, point, built))
            return error_set(error, -ENOENT, "a build has vanished from %s", builder->shelf->directory);
    }
    scratch_clear(builder->scratch);
    return 0;
}

int judge_try(Judge *judge, const Point *point, bool confirms, Error *error) {
    /* Another build would cost more than the runs that it could save. */
    const int64_t runs =
        MIN(runs_for(judge, confirms || judge->needs_checkout ? MISS_IN_ANSWER : MISS_IN_STEP), RUNS_MAX);
    const Judgement earlier = judge_recall(judge, point);
    const int64_t earlier_runs = earlier == JUDGED_CLEAN ? json_get_count(entry_of(judge, point), "runs") : 0;
    CLEANUP(built_done) Built built = { 0 };
    AUTO_FREE char *directory = NULL;

    if (earlier != JUDGED_UNTRIED && (earlier != JUDGED_CLEAN || earlier_runs >= runs))
        return (int) earlier;
    int r = obtain(judge, point, &built, &directory, error);
    if (r < 0 || built.failure)
        return r ?: record(judge, point, JUDGED_NO_BUILD, 0, built.failure, error);

    CLEANUP(trial_done) Trial trial = trial_new(judge, &built, directory);
    trial.runs = earlier_runs;
    r = trial_run(judge, point, &trial, runs, 1, error);
    return r ?: record(judge, point, judgement_of(&trial), trial.runs, trial.words, error);
}

static bool recall_calibration(Judge *judge, const Point *point) {
    const json_t *stored = json_object_get(judge->journal, "calibration");

    if (!streq_or_null(json_get_text(stored, "commit"), point->commit.name) ||
        !json_get_text(stored, "report"))
        return false;
    set_reference(judge, point->commit.name, json_get_text(stored, "report"));
    judge->runs = MAX(json_get_count(stored, "runs"), 1);
    judge->failures = MIN(MAX(json_get_count(stored, "failures"), 1), judge->runs);
    judge->needs_checkout = json_is_true(json_object_get(stored, "needs_checkout"));
    return true;
}

static int measure(Judge *judge, const Point *point, const Built *built, const char *directory, Trial *trial,
                   Error *error) {
    const bool is_flaky = judge->example->reproduced < judge->example->runs;
    const int64_t enough = judge->signature.kind == KIND_TIMEOUT ? CALIBRATING_HANGS : CALIBRATING_FAILURES;

    trial_done(trial);
    *trial = trial_new(judge, built, directory);
    const int r =
        trial_run(judge, point, trial, is_flaky ? FLAKY_FIRST_FAILURE_RUNS : FIRST_FAILURE_RUNS, 1, error);
    return r < 0 || trial->failures == 0
               ? r
               : trial_run(judge, point, trial, CALIBRATING_RUNS_MAX, enough, error);
}

/* Tries the copy on the shelf, with no checkout. If that shows the bug, so will the copies of other commits.
 */
static int measure_copy(Judge *judge, const Point *point, Trial *trial, Error *error) {
    CLEANUP(built_done) Built copy = { 0 };

    scratch_clear(judge->builder->scratch);
    if (!builder_find(judge->builder, point, &copy) || copy.failure)
        return false;
    return measure(judge, point, &copy, NULL, trial, error) ?: trial->failures > 0;
}

int judge_calibrate(Judge *judge, const Point *point, Error *error) {
    CLEANUP(trial_done) Trial of_copy = { 0 }, in_checkout = { 0 };
    CLEANUP(built_done) Built built = { 0 };
    AUTO_FREE char *directory = NULL;

    if (recall_calibration(judge, point))
        return true;
    int r = measure_copy(judge, point, &of_copy, error);
    if (r == 0) {
        r = builder_build(judge->builder, point, &built, &directory, error);
        if (r == 0 && !built.failure)
            r = measure(judge, point, &built, directory, &in_checkout, error);
        if (r == 0 && in_checkout.failures > 0 && built.program)
            r = measure_copy(judge, point, &of_copy, error);
    }
    if (r < 0)
        return r;

    const Trial *trial = of_copy.failures > 0 ? &of_copy : &in_checkout;
    if (trial->failures == 0)
        return error_set(error, false, "%s", built.failure ?: trial->words ?: "passes");
    json_t *stored = must_have(json_pack("{s:s, s:I, s:I, s:b}", "commit", point->commit.name, "runs",
                                         (json_int_t) trial->runs, "failures", (json_int_t) trial->failures,
                                         "needs_checkout", trial != &of_copy && built.program));
    json_put_text(stored, "report", trial->report);
    (void) json_object_set_new(judge->journal, "calibration", stored);
    (void) json_object_clear(json_object_get(judge->journal, "points"));
    r = record(judge, point, JUDGED_HAS_BUG, trial->runs, NULL, error);
    return r < 0 ? r : recall_calibration(judge, point);
}
