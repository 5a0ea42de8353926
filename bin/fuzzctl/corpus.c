/* corpus: imports, exports and minimises the corpora of configured targets. */
#include "corpus.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/stat.h>

#include "artifact/artifact.h"
#include "artifact/name.h"
#include "base/bell.h"
#include "base/file.h"
#include "base/path.h"
#include "base/signals.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/output.h"
#include "corpus/corpus.h"
#include "corpus/inputs.h"
#include "db/attempt.h"
#include "db/crash.h"
#include "process/child.h"
#include "process/status.h"
#include "runner/harvest.h"
#include "state/layout.h"
#include "target/variant.h"

/* fuzz-exec holds each run of the engine to a budget of its own. */
#define MERGE_TIMEOUT (7 * DAY)

static int db_failed(const CorpusJob *job, int r, Error *error) {
    return r < 0 ? error_set(error, r, "%s", db_message(job->call->control.db)) : r;
}

static int list_campaigns(CorpusJob *job, Error *error) {
    campaign_list_done(&job->campaigns);
    job->campaigns = (CampaignList){ 0 };
    return db_failed(job, campaign_list_live(job->call->control.db, &job->campaigns), error);
}

/* Collects the inputs that running engines have not put in the folder yet. This comes before the folder is
 * read, so that an input which moves there meanwhile is not missed. */
static int gather_running(CorpusJob *job, Error *error) {
    AUTO_FREE char *running = NULL;

    int r = list_campaigns(job, error) ?: corpus_store_scratch(&job->store, "running", &running, error);
    LIST_FOREACH (campaign, &job->campaigns) {
        AUTO_FREE char *directory = layout_campaign(job->call->config.state, campaign->id, "");
        if (r == 0 && streq(campaign->target, job->target->name))
            r = harvest_queues(directory, running, error);
    }
    if (r == 0)
        strv_take(&job->snapshot.seeds, TAKE(running));
    return r;
}

static int gather(CorpusJob *job, Error *error) {
    const Target *target = job->target;
    AUTO_FREE char *aside = layout_aside(job->call->config.state, target->name);
    Snapshot *snapshot = &job->snapshot;

    if (job->folder.fd >= 0)
        strv_add(&snapshot->queues, job->folder.handle);
    strv_extend(&snapshot->seeds, &target->seeds);
    snapshot->except = aside;
    snapshot->without_current = !runner_of(target)->provides_corpus;
    snapshot->size_limit = target->max_len > 0 ? MIN(target->max_len, INPUT_LIMITS.size) : INPUT_LIMITS.size;
    snapshot->signals = job->signals;
    const int r = gather_running(job, error) ?: snapshot_take(snapshot, &job->store, error);
    snapshot->except = NULL;
    if (snapshot->oversized > 0)
        log_warning("%s: left out files of more than %" PRId64 " bytes: %" PRId64, target->name,
                    snapshot->size_limit, snapshot->oversized);
    if (snapshot->unreadable > 0)
        log_warning("%s: left out files that this user may not read: %" PRId64, target->name,
                    snapshot->unreadable);
    return r;
}

int corpus_job_begin(CorpusJob *job, Error *error) {
    Call *call = job->call;

    job->umask = umask(077);
    (void) umask(job->umask);
    int r = call->control.db ? 0 : db_open(call->config.state, DB_CREATE, &call->control.db, error);
    if (r == 0)
        r = corpus_store_open(&job->store, call->config.state, job->target->name, error);
    if (r < 0)
        return r;
    /* Only now, so that a signal ends the wait for the lock. */
    job->signals = signals_open(true);
    if (job->signals < 0)
        return error_set(error, job->signals, "cannot watch for signals: %m");
    return folder_open(&job->folder, error) ?: gather(job, error);
}

void corpus_job_done(CorpusJob *job) {
    sigset_t none;

    folder_done(&job->folder);
    corpus_store_done(&job->store);
    campaign_list_done(&job->campaigns);
    snapshot_done(&job->snapshot);
    free(job->kept);
    free(job->failures);
    strv_done(&job->failed);
    /* A signal that came too late to matter to this target ends us before the next. */
    (void) fflush(stdout);
    if (job->signals >= 0 && sigemptyset(&none) == 0)
        (void) sigprocmask(SIG_SETMASK, &none, NULL);
    closep(&job->signals);
}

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
    r = db_failed(job, crash_record(job->call->control.db, &crash), error);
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

static int merge_with(CorpusJob *job, const Target *variant, const char *inputs, const char *base,
                      Error *error) {
    CLEANUP(strv_done) Strv argv = exec_argv(job, variant);
    Error merge_error;

    strv_add_all(&argv, "--merge", job->kept, "--failures", job->failures);
    if (base)
        strv_add_all(&argv, "--base", base);
    strv_add_all(&argv, job->target->name, inputs);

    /* What it has found counts even if it did not get to the end. */
    const int merged = command_run(&argv, MERGE_TIMEOUT, job->signals, &merge_error);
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

int corpus_job_merge(CorpusJob *job, const char *inputs, const char *base, Error *error) {
    return make_merge_directories(job, error) ?: merge_with(job, job->target, inputs, base, error);
}

/* A merge would take a variant that fails on anything for a corpus of inputs that all fail. */
static int try_variant(const CorpusJob *job, const Target *variant, Error *error) {
    CLEANUP(strv_done) Strv argv = exec_argv(job, variant);
    CLEANUP(buffer_done) Buffer list = { 0 }, said = { 0 };
    AUTO_FREE char *empty = path_join(job->store.staging.path, "empty");

    if (variant->problem)
        return error_set(error, -ENOEXEC, "%s", variant->problem);
    const int r = file_replace(empty, "", 0, 0644);
    if (r < 0)
        return error_set(error, r, "cannot write %s: %m", empty);
    buffer_puts(&list, empty);
    strv_add_all(&argv, "--check", job->target->name);
    const ChildEnd end = child_run(&(ChildOptions){
        .spawn = { .argv = &argv, .fds[STDOUT_FILENO] = SPAWN_NULL, .orphan_signal = SIGTERM },
        .input = &list,
        .err = { .buffer = &said, .limit = KIB },
        .signals = job->signals,
    });
    if (child_status(end) != EXIT_CANNOT_RUN)
        return child_check(end, "fuzz-exec", error);
    const char *why = startswith(buffer_text(&said), "fuzz-exec: ") ?: buffer_text(&said);
    return error_set(error, -ENOEXEC, "%.*s", (int) strcspn(why, "\n"), why);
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
        if (!engine_of(variant)->can_merge || (int64_t) job->failed.count >= job->snapshot.inputs)
            continue;
        r = try_variant(job, variant, error);
        if (r == -ENOEXEC) {
            log_warning("%s: minimising without the variant %s: %s", target->name, variant->variant,
                        error->message);
            r = 0;
        } else if (r == 0) {
            r = merge_with(job, variant, job->snapshot.path, base, error);
            drop_failed(job);
            base = job->kept;
        }
    }
    return r < 0 || base ? r
                         : error_set(error, -ENOEXEC, "none of its variants can run, so nothing is changed");
}

/* Whether the campaign's engine would look for the inputs that were removed. Only libFuzzer in fork mode
 * does: AFL++ has copies of its inputs, and a single libFuzzer has them in memory. */
static bool misses_inputs(const CorpusJob *job, const Campaign *campaign, const Difference *difference) {
    CLEANUP(attempt_done) Attempt attempt = { 0 };

    if (difference->surplus.count == 0 ||
        attempt_get_last(job->call->control.db, campaign->id, &attempt) != 0)
        return false;
    const Target *variant = attempt.variant ? target_variant_named(job->target, attempt.variant) : NULL;
    return engine_of(variant ?: job->target)->merges_onto && attempt.workers != 0;
}

static int ask_to_reload(const CorpusJob *job, const Campaign *campaign, Error *error) {
    AUTO_FREE char *path = layout_campaign(job->call->config.state, campaign->id, CAMPAIGN_RELOAD);
    AUTO_FREE char *bell = layout_campaign(job->call->config.state, campaign->id, CAMPAIGN_BELL);
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0660);

    /* Without a directory it has not begun. */
    if (fd < 0 && errno != ENOENT)
        return error_set(error, negative_errno(), "cannot make %s: %m", path);
    bell_ring(bell);
    return 0;
}

int corpus_job_amend(CorpusJob *job, const char *from, const Difference *difference, bool must_reload,
                     Error *error) {
    Folder *folder = &job->folder;
    struct stat state = { 0 };

    if (difference->missing.count + difference->surplus.count == 0)
        return 0;
    /* A native engine runs as the owner of the state.  */
    (void) stat(job->call->config.state, &state);
    int r = folder_make(folder, state.st_uid, state.st_gid, error);
    const mode_t mask = umask(022);
    if (r == 0)
        r = folder_amend(folder, &job->store, from, difference, error);
    (void) umask(mask);

    if (r == 0)
        r = list_campaigns(job, error);
    LIST_FOREACH (campaign, &job->campaigns)
        if (r == 0 && streq(campaign->target, job->target->name) &&
            (must_reload || misses_inputs(job, campaign, difference)))
            r = ask_to_reload(job, campaign, error);
    return r;
}

void corpus_job_report(const CorpusJob *job, json_t *object, const char *text) {
    json_put_text(object, "target", job->target->name);
    json_put_count(object, "failed", (int64_t) job->failed.count);
    if (job->call->json) {
        output_json(object);
        return;
    }
    json_decref(object);
    if (job->failed.count > 0)
        output_line("%s; %zu failed", text, job->failed.count);
    else
        output_line("%s", text);
}

int corpus_job_status(const CorpusJob *job, int r, const Error *error) {
    if (r == -ECANCELED)
        return cli_fail(EXIT_AGAIN, "%s: stopped, so nothing is changed", job->target->name);
    return r < 0 ? cli_fail(EXIT_FAILURE, "%s: %s", job->target->name, error->message) : EXIT_SUCCESS;
}

int verb_corpus(Call *call) {
    static const struct {
        const char *name;
        int (*run)(Call *call);
    } verbs[] = {
        { "import", corpus_import },
        { "export", corpus_export },
        { "minimise", corpus_minimise },
    };

    if (!call->subverb)
        return cli_usage("corpus needs a verb: import, export or minimise");
    for (size_t i = 0; i < ARRAY_SIZE(verbs); i++)
        if (streq(verbs[i].name, call->subverb))
            return verbs[i].run(call);
    return cli_usage("unknown verb 'corpus %s'", call->subverb);
}
