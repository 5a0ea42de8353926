/* corpus minimise: publishes what is worth keeping, and makes the target's folder match. Targets that share a
 * folder are minimised together, and it loses only what none of them needs. */
#include <inttypes.h>
#include <sys/stat.h>

#include "base/list.h"
#include "base/path.h"
#include "base/text.h"
#include "budget/budget.h"
#include "corpus.h"
#include "corpus/corpus.h"
#include "runner/runner.h"
#include "sharers.h"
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

/* The minimising of one of a folder's targets. */
typedef struct Part {
    CorpusJob job;
    Version version;
    Difference difference;
    int result;
    Error error;
} Part;

typedef LIST_OF(Part) PartList;

/* Of one call. */
typedef struct Minimiser {
    Call *call;
    Sharers sharers;
    Strv done; /* the names of the targets that have been minimised */
} Minimiser;

static void part_list_done(PartList *parts) {
    for (size_t i = parts->count; i-- > 0;) {
        difference_done(&parts->items[i].difference);
        corpus_job_done(&parts->items[i].job);
    }
    free(parts->items);
}

static void minimiser_done(Minimiser *minimiser) {
    sharers_done(&minimiser->sharers);
    strv_done(&minimiser->done);
}

/* For a target whose corpus cannot be minimised. That is an error if it was named, a note with --all, and not
 * worth a word with --if-due, which a timer runs. */
static int pass_over(const Call *call, const Target *target, const char *why) {
    if (!call->all)
        return cli_fail(EXIT_CONFIG, "cannot minimise the corpus of %s: %s", target->name, why);
    if (!call->if_due)
        log_info("skipping %s: %s", target->name, why);
    return EXIT_SUCCESS;
}

static bool is_due(const Call *call, const CorpusGrowth *growth) {
    return budget_helpers(&call->config) > 0 && growth->added > 0 &&
           growth->added * DUE_RATIO >= growth->published;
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

static void report(const CorpusJob *job, const Version *version, size_t pruned) {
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
    json_put_count(object, "pruned", (int64_t) pruned);
    corpus_job_report(job, object, text);
}

/* Publishes what the target needs, and finds how its folder differs from that. */
static int choose(Part *part) {
    CorpusJob *job = &part->job;
    Error *error = &part->error;

    if (job->snapshot.inputs == 0 || job->folder.fd < 0)
        return error_set(error, -ENODATA, "there is no input to minimise; fuzz first, or import some");
    const int r = corpus_job_merge_variants(job, error) ?: publish(job, &part->version, error);
    return r
               ?: snapshot_compare(&job->snapshot, job->folder.handle, job->store.current, &part->difference,
                                   error);
}

/* Leaves in names, which is sorted, only those that are also in others. */
static void keep_common(Strv *names, Strv *others) {
    CLEANUP(strv_done) Strv all = *names;
    size_t at = 0;

    *names = (Strv){ 0 };
    strv_sort(others);
    STRV_FOREACH (name, &all) {
        while (at < others->count && strcmp(others->items[at], name) < 0)
            at++;
        if (at < others->count && streq(others->items[at], name))
            strv_add(names, name);
    }
}

/* Adds all that any target lacks before it removes anything. The removal is repeated for each target, which
 * restarts those of its engines that would miss the files. */
static int prune(PartList *parts, Strv *surplus, Error *error) {
    int r = 0;

    strv_extend(surplus, &parts->items[0].difference.surplus);
    strv_sort(surplus);
    LIST_FOREACH (part, parts) {
        keep_common(surplus, &part->difference.surplus);
        if (r == 0)
            r = corpus_job_amend(&part->job, part->job.store.current,
                                 &(Difference){ .missing = part->difference.missing }, false, error);
    }
    LIST_FOREACH (part, parts)
        if (r == 0)
            r = corpus_job_amend(&part->job, NULL, &(Difference){ .surplus = *surplus }, false, error);
    return r;
}

/* Locks the corpus of each user of the folder, in the order of their names, so that two calls cannot wait for
 * each other. Returns the part of target. */
static Part *begin_parts(Call *call, const Target *target, const TargetRefs *users, PartList *parts) {
    Part *own = NULL;

    parts->items = xcalloc(users->count, sizeof *parts->items);
    LIST_FOREACH (user, users) {
        Part *part = &parts->items[parts->count++];
        part->job = (CorpusJob) CORPUS_JOB_INIT(call, *user);
        part->result = folder_locate(&part->job.folder, &call->config, *user, &part->error)
                           ?: corpus_job_begin(&part->job, &part->error);
        if (*user == target)
            own = part;
    }
    return own;
}

/* The first part that has failed, or NULL. One that was stopped goes before all. */
static const Part *find_failed(const PartList *parts) {
    const Part *failed = NULL;

    LIST_FOREACH (part, parts)
        if (part->result == -ECANCELED || (part->result < 0 && !failed))
            failed = part;
    return failed;
}

static int minimise(Minimiser *minimiser, const Target *target, const Folder *folder) {
    CLEANUP(target_refs_done) TargetRefs users = { 0 };
    CLEANUP(part_list_done) PartList parts = { 0 };
    CLEANUP(strv_done) Strv surplus = { 0 };
    Error error;

    const bool knows_all = sharers_find(&minimiser->sharers, target, folder, &users, &error) == 0;
    Part *own = begin_parts(minimiser->call, target, &users, &parts);
    const Part *failed = find_failed(&parts);
    if (failed && failed->result == -ECANCELED)
        return corpus_job_status(&failed->job, failed->result, &failed->error);
    own->result = own->result ?: choose(own);
    if (own->result < 0)
        return corpus_job_status(&own->job, own->result, &own->error);
    LIST_FOREACH (part, &parts)
        if (part != own && knows_all && !find_failed(&parts))
            part->result = choose(part);

    failed = find_failed(&parts);
    if (failed && failed->result == -ECANCELED)
        return corpus_job_status(&failed->job, failed->result, &failed->error);
    if (!knows_all)
        log_warning("%s: %s is left as it is, since a target that cannot be listed may share it: %s",
                    target->name, folder->path, error.message);
    else if (failed)
        log_warning("%s: %s is left as it is, since it is also the corpus of %s: %s", target->name,
                    folder->path, failed->job.target->name, failed->error.message);
    else if (prune(&parts, &surplus, &error) < 0)
        return cli_fail(EXIT_FAILURE, "%s: %s", target->name, error.message);

    LIST_FOREACH (part, &parts)
        if (part->version.generation > 0) {
            report(&part->job, &part->version, part == own ? surplus.count : 0);
            strv_add(&minimiser->done, part->job.target->name);
        }
    return EXIT_SUCCESS;
}

static int minimise_target(Minimiser *minimiser, const Target *target) {
    CLEANUP(folder_done) Folder folder = FOLDER_INIT;
    Call *call = minimiser->call;
    /* The timer minimises only corpora in the state directory. A project's is changed only on request. */
    const bool only_ours = call->all && call->if_due;
    CorpusGrowth growth;
    Error error;

    if (only_ours && !runner_of(target)->provides_corpus)
        return EXIT_SUCCESS;
    if (folder_locate(&folder, &call->config, target, &error) < 0)
        return pass_over(call, target, error.message);
    if (only_ours && !folder.is_ours && !path_below(folder.path, call->config.state))
        return EXIT_SUCCESS;
    if (corpus_store_growth(call->config.state, target->name, folder.path, &growth, &error) < 0)
        return cli_fail(EXIT_FAILURE, "%s", error.message);
    if (call->if_due && !is_due(call, &growth))
        return EXIT_SUCCESS;
    if (call->all ? growth.queued == 0 : access(folder.path, F_OK) < 0)
        return pass_over(call, target, "it has no inputs yet; fuzz it first");
    return minimise(minimiser, target, &folder);
}

/* One target that fails does not keep the others from being minimised. */
int corpus_minimise(Call *call) {
    CLEANUP(target_list_done) TargetList targets = { 0 };
    CLEANUP(minimiser_done) Minimiser minimiser = { .call = call, .sharers.config = &call->config };

    if (call->all == (call->arguments.count > 0))
        return cli_usage("corpus minimise takes either targets or --all");
    int status = cli_config_load(&call->choice, &call->config) ?: call_find_targets(call, &targets);
    if (status != EXIT_SUCCESS)
        return status;

    LIST_FOREACH (target, &targets) {
        if (strv_contains(&minimiser.done, target->name))
            continue;
        const int outcome = minimise_target(&minimiser, target);
        if (outcome == EXIT_AGAIN)
            return outcome;
        if (status == EXIT_SUCCESS)
            status = outcome;
    }
    return status;
}
