/* Has fuzz-exec choose the inputs that add coverage, and records those that fail. */
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>

#include "artifact/artifact.h"
#include "artifact/name.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "corpus.h"
#include "corpus/corpus.h"
#include "db/crash.h"
#include "engine/engine.h"
#include "process/child.h"
#include "process/status.h"
#include "state/layout.h"
#include "target/variant.h"

/* fuzz-exec holds each run of the engine to a budget of its own. */
#define MERGE_TIMEOUT (7 * DAY)

enum {
    SAMPLE_SIZE = 16
};

static int record_failure(CorpusJob *job, const Target *variant, const char *name, Error *error) {
    AUTO_FREE char *directory = layout_findings(job->call->config.state, job->target->name);
    AUTO_FREE char *from = path_join(job->failures, name), *path = path_join(directory, name);
    Artifact artifact;

    int r = directory_make(directory, 0770);
    const bool is_new_file = r == 0 && link(from, path) == 0;
    if (r < 0 || (!is_new_file && errno != EEXIST))
        return error_set(error, r ?: negative_errno(), "cannot make %s: %m", path);
    AUTO_CLOSE int fd = open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
    r = artifact_examine(fd, directory, name, true, &artifact);
    if (r <= 0)
        return error_set(error, r ?: -EINVAL, "cannot read %s: %m", path);

    const NewCrash crash = { .campaign_id = ABSENT,
                             .target = job->target->name,
                             .path = path,
                             .kind = artifact.kind,
                             .sha256 = artifact.sha256,
                             .size = artifact.size,
                             .time = time_now(),
                             .variant = variant->variant };
    r = crash_record(job->call->control.db, &crash);
    if (r < 0)
        (void) error_set(error, r, "%s", db_message(job->call->control.db));
    /* Triage has removed it as one duplicate too many. */
    if (r == 0 && is_new_file)
        (void) unlink(path);
    job->recorded += r > 0;
    strv_add(&job->failed, artifact_name_sha1(name));
    return MIN(r, 0);
}

static int record_failures(CorpusJob *job, const Target *variant, Error *error) {
    CLEANUP(strv_done) Strv names = { 0 };
    const int64_t before = job->recorded;

    int r = corpus_list(job->failures, &names, error);
    STRV_FOREACH (name, &names)
        if (r == 0 && artifact_name_is_candidate(name) && artifact_name_sha1(name) &&
            !strv_contains(&job->failed, artifact_name_sha1(name)))
            r = record_failure(job, variant, name, error);
    if (job->recorded > before)
        log_warning("%s: inputs that fail are now findings: %" PRId64
                    "; see 'fuzzctl triage' and 'fuzzctl bugs'",
                    job->target->name, job->recorded - before);
    return r;
}

static Strv exec_argv(const CorpusJob *job, const Target *variant) {
    Strv argv = call_sibling(job->call, "fuzz-exec");
    if (variant->variant)
        strv_add_all(&argv, "--variant", variant->variant);
    return argv;
}

/* Takes fuzz-exec's own last words from what it has printed on stderr. Returns whether there are any. */
static bool find_reason(const Buffer *said, Error *error) {
    static const char prefix[] = "fuzz-exec: ";
    const char *last = NULL;

    for (const char *at = buffer_text(said); (at = strstr(at, prefix)); at++)
        if (at == said->data || at[-1] == '\n')
            last = at + strlen(prefix);
    if (last)
        error_format(error, 0, "%.*s", (int) strcspn(last, "\n"), last);
    return last != NULL;
}

/* The engine's log, on its stdout, is left out: it is long, and full of failures that were got over. */
static int run_merge(const CorpusJob *job, const Strv *argv, Error *error) {
    CLEANUP(buffer_done) Buffer said = { 0 };
    const ChildEnd end = child_run(&(ChildOptions){
        .spawn = { .argv = argv,
                   .fds = { SPAWN_NULL, SPAWN_NULL },
                   .orphan_signal = SIGTERM,
                   .expendable = true },
        .err = { .buffer = &said, .limit = 16 * KIB, .keeps_end = true },
        .timeout = MERGE_TIMEOUT,
        .signals = job->signals,
        .leaves_none = true,
    });

    const int r = child_check(end, "fuzz-exec", error);
    if (r < 0 && end.cause == CHILD_EXITED && end.status != EXIT_SIGNAL + SIGKILL)
        (void) find_reason(&said, error);
    return r;
}

static int merge_with(CorpusJob *job, const Target *variant, const char *inputs, const char *base,
                      Error *error) {
    CLEANUP(strv_done) Strv argv = exec_argv(job, variant);
    Error merge_error;

    strv_add_all(&argv, "--merge", job->kept, "--failures", job->failures);
    if (base)
        strv_add_all(&argv, "--base", base);
    strv_add_all(&argv, job->target->name, inputs);

    /* What it has found counts even if it did not get to the end. */
    const int merged = run_merge(job, &argv, &merge_error);
    const int r = record_failures(job, variant, error);
    if (r < 0 || merged == 0 || merged == -ECANCELED)
        return r ?: merged;
    if (variant->variant)
        return error_set(error, merged, "the merge of the variant %s failed, so nothing is changed: %s",
                         variant->variant, merge_error.message);
    return error_set(error, merged, "the merge failed, so nothing is changed: %s", merge_error.message);
}

static int make_merge_directories(CorpusJob *job, Error *error) {
    return corpus_store_scratch(&job->store, "kept", &job->kept, error)
               ?: corpus_store_scratch(&job->store, "failures", &job->failures, error);
}

/* Lists an empty input and a sample of the snapshot, for fuzz-exec --check. */
static int list_sample(const CorpusJob *job, Buffer *list, Error *error) {
    CLEANUP(strv_done) Strv names = { 0 };
    AUTO_FREE char *empty = path_join(job->store.staging.path, "empty");

    const int r = file_replace(empty, "", 0, 0644);
    if (r < 0)
        return error_set(error, r, "cannot write %s: %m", empty);
    buffer_append(list, empty, strlen(empty) + 1);
    /* The names are digests, so the first are as good as any. */
    (void) directory_list(job->snapshot.path, &names);
    for (size_t i = 0; i < MIN(names.count, SAMPLE_SIZE); i++) {
        AUTO_FREE char *path = path_join(job->snapshot.path, names.items[i]);
        buffer_append(list, path, strlen(path) + 1);
    }
    return 0;
}

/* verdicts are those on list_sample(). */
static int judge_sample(const char *verdicts, Error *error) {
    size_t failed = 0, tried = 0;

    for (const char *end = verdicts; (end = strchr(end, '\n')) && *++end != '\0'; tried++) {
        AUTO_FREE char *word = xstrndup(end, strcspn(end, " \n"));
        failed += kind_from_name(word) >= 0;
    }
    if (corpus_blames_build(failed, tried))
        return error_set(error, -ENOEXEC, "it fails on %zu of %zu inputs that were tried", failed, tried);
    return 0;
}

/* budget is for each input, or NULL for the usual. -EAGAIN if the host was too slow to tell within that. */
static int check_sample(const CorpusJob *job, const Target *variant, const char *budget, Error *error) {
    CLEANUP(strv_done) Strv argv = exec_argv(job, variant);
    CLEANUP(buffer_done) Buffer list = { 0 }, verdicts = { 0 }, said = { 0 };

    const int r = list_sample(job, &list, error);
    if (r < 0)
        return r;
    if (budget)
        strv_add_all(&argv, "--budget", budget);
    strv_add_all(&argv, "--check", job->target->name);
    const ChildEnd end = child_run(&(ChildOptions){
        .spawn = { .argv = &argv, .orphan_signal = SIGTERM },
        .input = &list,
        .out = { .buffer = &verdicts, .limit = MIB },
        .err = { .buffer = &said, .limit = KIB },
        .signals = job->signals,
    });
    if (child_status(end) == EXIT_FAILURE)
        return judge_sample(buffer_text(&verdicts), error);
    const int ended = child_check(end, "fuzz-exec", error);
    if (child_status(end) != EXIT_CANNOT_RUN && child_status(end) != EXIT_INCONCLUSIVE)
        return ended;
    (void) find_reason(&said, error);
    return child_status(end) == EXIT_CANNOT_RUN ? -ENOEXEC : -EAGAIN;
}

/* A merge would take a variant that fails on anything for a corpus of inputs that all fail. */
static int try_variant(const CorpusJob *job, const Target *variant, Error *error) {
    static const char *const budgets[] = { NULL, "2m", "30m" };
    int r = -EAGAIN;

    if (variant->problem)
        return error_set(error, -ENOEXEC, "%s", variant->problem);
    for (size_t i = 0; r == -EAGAIN && i < ARRAY_SIZE(budgets); i++)
        r = check_sample(job, variant, budgets[i], error);
    return r;
}

/* Returns 1 if the variant can merge, or 0 after a warning. */
static int can_merge_with(const CorpusJob *job, const Target *variant, const char *doing, Error *error) {
    if (!engine_of(variant)->can_merge)
        return 0;
    const int r = try_variant(job, variant, error);
    if (r != -ENOEXEC)
        return r ?: 1;
    log_warning("%s: %s without the variant %s: %s", job->target->name, doing, variant->variant,
                error->message);
    return 0;
}

static int no_variant_runs(Error *error) {
    return error_set(error, -ENOEXEC, "none of its variants can run, so nothing is changed");
}

int corpus_job_merge(CorpusJob *job, const char *inputs, const char *base, Error *error) {
    const Target *target = job->target;

    int r = make_merge_directories(job, error);
    for (size_t i = 0; r == 0 && i < target_variant_count(target); i++) {
        const Target *variant = target_variant_at(target, i);
        r = target->variant ? can_merge_with(job, variant, "merging", error) : 1;
        if (r > 0)
            return merge_with(job, variant, inputs, base, error);
    }
    return r ?: no_variant_runs(error);
}

/* What fails under one variant is set aside, even if another would keep it. */
static void drop_failed(const CorpusJob *job) {
    STRV_FOREACH (name, &job->failed) {
        AUTO_FREE char *offered = path_join(job->snapshot.path, name), *kept = path_join(job->kept, name);
        (void) unlink(offered);
        (void) unlink(kept);
    }
}

int corpus_job_merge_variants(CorpusJob *job, Error *error) {
    const Target *target = job->target;
    const char *base = NULL;

    if (!target->variant)
        return corpus_job_merge(job, job->snapshot.path, NULL, error);
    int r = make_merge_directories(job, error);
    for (size_t i = 0; r == 0 && i < target_variant_count(target); i++) {
        const Target *variant = target_variant_at(target, i);
        if ((int64_t) job->failed.count >= job->snapshot.inputs)
            break;
        r = can_merge_with(job, variant, "minimising", error);
        if (r > 0) {
            r = merge_with(job, variant, job->snapshot.path, base, error);
            drop_failed(job);
            base = job->kept;
        }
    }
    return r < 0 || base ? r : no_variant_runs(error);
}
