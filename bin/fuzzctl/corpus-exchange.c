/* corpus import and export: each adds to one side what the other covers beyond it. */
#include <inttypes.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/signals.h"
#include "base/text.h"
#include "corpus.h"
#include "corpus/corpus.h"
#include "corpus/inputs.h"
#include "state/layout.h"

/* What an import has been given. */
typedef struct Offer {
    const CorpusJob *job;
    Corpus unknown; /* the inputs that the target does not have */
    int64_t inputs;
    int64_t unknown_count;
    int64_t oversized;
} Offer;

static int take_offered(void *context, const void *data, size_t size, Error *error) {
    Offer *offer = context;

    if (signals_take_stop(offer->job->signals))
        return -ECANCELED;
    offer->inputs++;
    if ((int64_t) size > offer->job->snapshot.size_limit) {
        offer->oversized++;
        return 0;
    }
    const int r = corpus_add(&offer->unknown, data, size, error);
    offer->unknown_count += r > 0;
    return r;
}

static int pass_over(void *context, const void *data, size_t size, Error *error) {
    const Offer *offer = context;
    (void) data, (void) size, (void) error;
    return signals_take_stop(offer->job->signals) ? -ECANCELED : 0;
}

static int read_offer(Offer *offer, const char *path, const char *directory, Error *error) {
    InputReader reader = { .limits = INPUT_LIMITS, .take = take_offered, .context = offer, .wary = true };
    const CorpusJob *job = offer->job;

    /* What is going to be refused must not fill the disk first. */
    InputReader check = reader;
    check.take = pass_over;
    int r = inputs_read(&check, path, error)
                ?: corpus_open(directory, job->snapshot.path, &offer->unknown, error);
    if (r < 0)
        return r;
    r = inputs_read(&reader, path, error);
    corpus_close(&offer->unknown);
    if (r >= 0 && offer->inputs == 0)
        return error_set(error, -ENODATA, "%s holds no input", path);
    if (offer->oversized > 0)
        log_warning("%s: left out inputs over its limit of %" PRId64 " bytes: %" PRId64, job->target->name,
                    job->snapshot.size_limit, offer->oversized);
    return MIN(r, 0);
}

/* An input that was set aside and now passes is one like any other again. */
static int restore_passing(const CorpusJob *job, const char *offered, Error *error) {
    AUTO_FREE char *aside = layout_aside(job->call->config.state, job->target->name);
    CLEANUP(strv_done) Strv names = { 0 };

    const int r = corpus_list(aside, &names, error);
    STRV_FOREACH (name, &names) {
        AUTO_FREE char *path = path_join(aside, name), *twin = path_join(offered, name);
        if (access(twin, F_OK) == 0 && !strv_contains(&job->failed, name))
            (void) unlink(path);
    }
    return r;
}

/* So that the target is not said to have no seeds. The import stands without the mark. */
static void mark_imported(const CorpusJob *job) {
    AUTO_FREE char *path = layout_mark(job->call->config.state, job->target->name, MARK_IMPORTED);
    AUTO_FREE char *directory = path_dirname(path);

    if (directory_make(directory, 0770) == 0)
        (void) file_replace(path, "", 0, 0660);
}

static int import(CorpusJob *job, const char *path, Error *error) {
    CLEANUP(difference_done) Difference difference = { 0 };
    AUTO_FREE char *offered = NULL;
    Offer offer = { .job = job };

    if (access(path, R_OK) < 0)
        return error_set(error, negative_errno(), "cannot read %s: %m", path);
    int r = corpus_job_begin(job, error) ?: corpus_store_scratch(&job->store, "offered", &offered, error);
    if (r == 0)
        r = read_offer(&offer, path, offered, error);
    if (r == 0 && offer.unknown_count > 0) {
        r = corpus_job_merge(job, offered, job->snapshot.path, error)
                ?: corpus_list(job->kept, &difference.missing, error);
        if (r == 0)
            r = corpus_job_amend(job, job->kept, &difference, true, error);
        if (r == 0)
            r = restore_passing(job, offered, error);
    }
    if (r < 0)
        return r;
    mark_imported(job);

    AUTO_FREE char *text = xasprintf("Imported %zu of %" PRId64 " input%s into %s", difference.missing.count,
                                     offer.inputs, offer.inputs == 1 ? "" : "s", job->target->name);
    json_t *object = must_have(json_object());
    json_put_count(object, "inputs", offer.inputs);
    json_put_count(object, "added", (int64_t) difference.missing.count);
    json_put_count(object, "oversized", offer.oversized);
    corpus_job_report(job, object, text);
    return 0;
}

/* The id that sudo has left in a variable, or else ours. */
static unsigned sudo_id(const char *variable, unsigned ours) {
    int64_t id;
    return parse_integer(getenv(variable) ?: "", 0, UINT32_MAX - 1, &id) == 0 ? (unsigned) id : ours;
}

static int write_out(CorpusJob *job, Folder *out, const Difference *difference, Error *error) {
    const mode_t mask = umask(job->umask);
    const int r = folder_make(out, sudo_id("SUDO_UID", getuid()), sudo_id("SUDO_GID", getgid()), error)
                      ?: folder_amend(out, &job->store, job->kept, difference, error);
    (void) umask(mask);
    return r;
}

/* Copies what an earlier export, or another host's, has left there. */
static int read_base(const CorpusJob *job, const Folder *out, char **ret_base, Error *error) {
    const int r = corpus_store_scratch(&job->store, "base", ret_base, error);
    return r < 0 || out->fd < 0 ? r : corpus_fill(*ret_base, NULL, out->path, error);
}

static void warn_of_failing(const CorpusJob *job, const char *path, const char *base) {
    STRV_FOREACH (name, &job->failed) {
        AUTO_FREE char *twin = path_join(base, name);
        if (access(twin, F_OK) == 0)
            log_warning("%s already holds an input that fails; remove the one with the SHA-1 %s", path, name);
    }
}

static int export(CorpusJob *job, const char *path, Error *error) {
    CLEANUP(folder_done) Folder out = { .path = path_absolute(path), .fd = -1 };
    CLEANUP(difference_done) Difference difference = { 0 };
    AUTO_FREE char *base = NULL;

    int r = folder_open(&out, error) ?: corpus_job_begin(job, error);
    if (r == 0 && corpus_store_holds(&job->store, out.path))
        return error_set(error, -EROFS, "%s is a published version, which never changes", path);
    if (r == 0 && job->snapshot.inputs == 0)
        return error_set(error, -ENODATA, "there is no input to export; fuzz first");
    if (r == 0)
        r = read_base(job, &out, &base, error);
    if (r == 0)
        r = corpus_job_merge(job, job->snapshot.path, base, error);
    if (r == 0)
        r = corpus_list(job->kept, &difference.missing, error);
    if (r == 0)
        r = write_out(job, &out, &difference, error);
    if (r < 0)
        return r;
    warn_of_failing(job, path, base);

    AUTO_FREE char *text =
        xasprintf("Exported %zu of %" PRId64 " input%s of %s to %s", difference.missing.count,
                  job->snapshot.inputs, job->snapshot.inputs == 1 ? "" : "s", job->target->name, path);
    json_t *object = must_have(json_object());
    json_put_count(object, "inputs", job->snapshot.inputs);
    json_put_count(object, "added", (int64_t) difference.missing.count);
    json_put_count(object, "oversized", job->snapshot.oversized);
    corpus_job_report(job, object, text);
    return 0;
}

static int exchange(Call *call, const char *operand,
                    int (*act)(CorpusJob *job, const char *path, Error *error)) {
    CLEANUP(target_done) Target target = { 0 };
    CLEANUP(corpus_job_done) CorpusJob job = CORPUS_JOB_INIT(call, &target);
    char *const *arguments = call->arguments.items;
    Error error;

    if (call->all || call->if_due || call->arguments.count != 2 || arguments[1][0] == '\0')
        return cli_usage("corpus %s takes a target, and then %s", call->subverb, operand);
    const int status = cli_config_load(&call->choice, &call->config);
    if (status != EXIT_SUCCESS)
        return status;
    if (target_find(&call->config, arguments[0], &target, &error) < 0)
        return cli_fail(EXIT_CONFIG, "%s", error.message);
    if (folder_locate(&job.folder, &call->config, &target, &error) < 0)
        return cli_fail(EXIT_CONFIG, "cannot %s a corpus for %s: %s", call->subverb, target.name,
                        error.message);
    return corpus_job_status(&job, act(&job, arguments[1], &error), &error);
}

int corpus_import(Call *call) {
    return exchange(call, "a directory or an archive", import);
}

int corpus_export(Call *call) {
    return exchange(call, "a directory", export);
}
