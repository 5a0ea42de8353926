/* corpus: imports, exports and minimises the corpora of configured targets. */
#include "corpus.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/stat.h>

#include "base/bell.h"
#include "base/file.h"
#include "base/signals.h"
#include "base/text.h"
#include "cli/output.h"
#include "corpus/inputs.h"
#include "db/attempt.h"
#include "process/status.h"
#include "runner/harvest.h"
#include "state/layout.h"
#include "target/variant.h"

static int list_campaigns(CorpusJob *job, Error *error) {
    campaign_list_done(&job->campaigns);
    job->campaigns = (CampaignList){ 0 };
    const int r = campaign_list_live(job->call->control.db, &job->campaigns);
    return r < 0 ? error_set(error, r, "%s", db_message(job->call->control.db)) : r;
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
