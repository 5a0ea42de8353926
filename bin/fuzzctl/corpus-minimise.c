/* corpus minimise: publishes what is worth keeping, and makes the target's folder match. */
#include <inttypes.h>
#include <sys/stat.h>

#include "base/path.h"
#include "base/text.h"
#include "budget/budget.h"
#include "corpus.h"
#include "corpus/corpus.h"
#include "runner/runner.h"
#include "state/layout.h"

/* A corpus is due once it has gained one input for so many that were published. */
enum {
    DUE_RATIO = 10
};

typedef struct Version {
    int64_t generation;
    int64_t inputs;
    int64_t bytes;
} Version;

/* For a target whose corpus cannot be minimised. That is an error if it was named, a note with --all, and not
 * worth a word with --if-due, which a timer runs. */
static int pass_over(const Call *call, const Target *target, const char *why) {
    if (!call->all)
        return cli_fail(EXIT_CONFIG, "cannot minimise the corpus of %s: %s", target->name, why);
    if (!call->if_due)
        log_info("skipping %s: %s", target->name, why);
    return EXIT_SUCCESS;
}

static bool is_due(const Call *call, const Growth *growth) {
    return budget_helpers(&call->config) > 0 && growth->added > 0 &&
           growth->added * DUE_RATIO >= growth->published;
}

/* Adds each target's name and then the real path of its folder, where it has one. */
static void list_folders(const Config *config, Strv *pairs) {
    CLEANUP(target_list_done) TargetList targets = { 0 };
    Error ignored;

    (void) target_list(config, &targets, &ignored);
    LIST_FOREACH (target, &targets) {
        CLEANUP(folder_done) Folder folder = FOLDER_INIT;
        (void) folder_locate(&folder, config, target, &ignored);
        const char *path = folder.path ?: target->corpus;
        AUTO_FREE char *real = path ? realpath(path, NULL) : NULL;
        if (real)
            strv_add_all(pairs, target->name, real);
    }
}

/* Another target that keeps its corpus in the same folder, or NULL. folders is a cache. */
static const char *find_other_user(const CorpusJob *job, Strv *folders) {
    AUTO_FREE char *real = job->folder.is_ours ? NULL : realpath(job->folder.path, NULL);

    if (real && folders->count == 0)
        list_folders(&job->call->config, folders);
    for (size_t i = 0; real && i + 1 < folders->count; i += 2)
        if (!streq(folders->items[i], job->target->name) && streq(folders->items[i + 1], real))
            return folders->items[i];
    return NULL;
}

/* Keeps the failing inputs. Triage keeps only a few artifacts of a bug, but once that is fixed each may be
 * worth having in the corpus again. */
static int set_failures_aside(const CorpusJob *job, Error *error) {
    AUTO_FREE char *aside = layout_aside(job->call->config.state, job->target->name);
    return job->failed.count > 0 ? corpus_fill(aside, NULL, job->failures, error) : 0;
}

static int make_read_only(const char *directory, Version *version, Error *error) {
    CLEANUP(strv_done) Strv names = { 0 };
    struct stat st;

    const int r = corpus_list(directory, &names, error);
    STRV_FOREACH (name, &names) {
        AUTO_FREE char *path = path_join(directory, name);
        if (stat(path, &st) < 0 || chmod(path, st.st_mode & 0444) < 0)
            return error_set(error, negative_errno(), "cannot make %s read-only: %m", path);
        version->inputs++;
        version->bytes += st.st_size;
    }
    return r;
}

static int publish(CorpusJob *job, Version *version, Error *error) {
    AUTO_FREE char *chosen = NULL;

    int r = corpus_store_scratch(&job->store, "chosen", &chosen, error)
                ?: snapshot_choose(&job->snapshot, job->kept, chosen, error);
    if (r == 0)
        return error_set(error, -ENODATA, "%s, so nothing is changed",
                         job->failed.count > 0 ? "no input passes" : "the merge kept no input");
    if (r < 0)
        return r;
    /* The commit syncs what is set aside too. */
    r = make_read_only(chosen, version, error) ?: set_failures_aside(job, error);
    if (r == 0)
        r = corpus_store_commit(&job->store, chosen, &version->generation, error);
    if (r == 0 && corpus_store_retire(&job->store, version->generation, error) < 0)
        log_warning("%s", error->message);
    return r;
}

static int prune(CorpusJob *job, Strv *folders, Difference *difference, Error *error) {
    const char *current = job->store.current, *other = find_other_user(job, folders);

    if (other) {
        log_warning("%s: %s is left as it is, since it is also the corpus of %s", job->target->name,
                    job->folder.path, other);
        return 0;
    }
    return snapshot_compare(&job->snapshot, job->folder.handle, current, difference, error)
               ?: corpus_job_amend(job, current, difference, false, error);
}

static void report(const CorpusJob *job, const Version *version, const Difference *difference) {
    AUTO_FREE char *text =
        xasprintf("Published generation %" PRId64 " of %s: %" PRId64 " input%s, %s, minimised from %" PRId64,
                  version->generation, job->target->name, version->inputs, version->inputs == 1 ? "" : "s",
                  format_size(version->bytes).text, job->snapshot.inputs);
    json_t *object = must_have(json_object());

    json_put_count(object, "generation", version->generation);
    json_put_count(object, "inputs", version->inputs);
    json_put_count(object, "bytes", version->bytes);
    json_put_count(object, "inputs_before", job->snapshot.inputs);
    json_put_count(object, "oversized", job->snapshot.oversized);
    json_put_count(object, "pruned", (int64_t) difference->surplus.count);
    corpus_job_report(job, object, text);
}

static int minimise(CorpusJob *job, Strv *folders, Error *error) {
    CLEANUP(difference_done) Difference difference = { 0 };
    Version version = { 0 };

    int r = corpus_job_begin(job, error);
    if (r == 0 && (job->snapshot.inputs == 0 || job->folder.fd < 0))
        return error_set(error, -ENODATA, "there is no input to minimise; fuzz first, or import some");
    if (r == 0)
        r = corpus_job_merge(job, job->snapshot.path, NULL, error);
    if (r == 0)
        r = publish(job, &version, error);
    if (r == 0)
        r = prune(job, folders, &difference, error);
    if (r == 0)
        report(job, &version, &difference);
    return r;
}

static int minimise_target(Call *call, const Target *target, Strv *folders) {
    CLEANUP(corpus_job_done) CorpusJob job = CORPUS_JOB_INIT(call, target);
    /* The timer minimises only corpora in the state directory. A project's is changed only on request. */
    const bool only_ours = call->all && call->if_due;
    Growth growth;
    Error error;

    if (only_ours && !runner_of(target)->provides_corpus)
        return EXIT_SUCCESS;
    if (folder_locate(&job.folder, &call->config, target, &error) < 0)
        return pass_over(call, target, error.message);
    if (only_ours && !job.folder.is_ours)
        return EXIT_SUCCESS;
    if (corpus_store_growth(call->config.state, target->name, job.folder.path, &growth, &error) < 0)
        return cli_fail(EXIT_FAILURE, "%s", error.message);
    if (call->if_due && !is_due(call, &growth))
        return EXIT_SUCCESS;
    if (call->all ? growth.queued == 0 : access(job.folder.path, F_OK) < 0)
        return pass_over(call, target, "it has no inputs yet; fuzz it first");
    return corpus_job_status(&job, minimise(&job, folders, &error), &error);
}

/* One target that fails does not keep the others from being minimised. */
int corpus_minimise(Call *call) {
    CLEANUP(target_list_done) TargetList targets = { 0 };
    CLEANUP(strv_done) Strv folders = { 0 };

    if (call->all == (call->arguments.count > 0))
        return cli_usage("corpus minimise takes either targets or --all");
    int status = cli_config_load(&call->choice, &call->config) ?: call_find_targets(call, &targets);
    if (status != EXIT_SUCCESS)
        return status;

    LIST_FOREACH (target, &targets) {
        const int outcome = minimise_target(call, target, &folders);
        if (outcome == EXIT_AGAIN)
            return outcome;
        if (status == EXIT_SUCCESS)
            status = outcome;
    }
    return status;
}
