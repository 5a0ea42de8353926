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
#include "runner/harvest.h"
#include "state/layout.h"

/* fuzz-exec holds each run of the engine to a budget of its own. */
#define MERGE_TIMEOUT (7 * DAY)

static int db_failed(const Turn *turn, int r, Error *error) {
    return r < 0 ? error_set(error, r, "%s", db_message(turn->call->control.db)) : r;
}

static int list_campaigns(Turn *turn, Error *error) {
    campaign_list_done(&turn->campaigns);
    turn->campaigns = (CampaignList){ 0 };
    return db_failed(turn, campaign_list_live(turn->call->control.db, &turn->campaigns), error);
}

/* Before the folder is read, so that what an ending attempt moves there is in one of the two. */
static int gather_running(Turn *turn, Error *error) {
    AUTO_FREE char *running = NULL;

    int r = list_campaigns(turn, error) ?: lineage_scratch(&turn->lineage, "running", &running, error);
    LIST_FOREACH (campaign, &turn->campaigns) {
        AUTO_FREE char *directory = layout_campaign(turn->call->config.state, campaign->id, "");
        if (r == 0 && streq(campaign->target, turn->target->name))
            r = harvest_queues(directory, running, error);
    }
    if (r == 0)
        strv_take(&turn->snapshot.seeds, TAKE(running));
    return r;
}

static int gather(Turn *turn, Error *error) {
    const Target *target = turn->target;
    AUTO_FREE char *aside = layout_aside(turn->call->config.state, target->name);
    Snapshot *snapshot = &turn->snapshot;

    if (turn->folder.fd >= 0)
        strv_add(&snapshot->queues, turn->folder.handle);
    strv_extend(&snapshot->seeds, &target->seeds);
    snapshot->except = aside;
    snapshot->without_current = !runner_of(target)->provides_corpus;
    snapshot->size_limit = target->max_len > 0 ? MIN(target->max_len, INPUT_LIMITS.size) : INPUT_LIMITS.size;
    snapshot->signals = turn->signals;
    const int r = gather_running(turn, error) ?: snapshot_take(snapshot, &turn->lineage, error);
    snapshot->except = NULL;
    if (snapshot->oversized > 0)
        log_warning("%s: left out files of more than %" PRId64 " bytes: %" PRId64, target->name,
                    snapshot->size_limit, snapshot->oversized);
    if (snapshot->unreadable > 0)
        log_warning("%s: left out files that this user may not read: %" PRId64, target->name,
                    snapshot->unreadable);
    return r;
}

int turn_begin(Turn *turn, Error *error) {
    Call *call = turn->call;

    turn->umask = umask(077);
    (void) umask(turn->umask);
    int r = call->control.db ? 0 : db_open(call->config.state, DB_CREATE, &call->control.db, error);
    r = r ?: lineage_open(&turn->lineage, call->config.state, turn->target->name, error);
    if (r < 0)
        return r;
    /* Only now, so that a signal ends the wait for our turn. */
    turn->signals = signals_open(true);
    if (turn->signals < 0)
        return error_set(error, turn->signals, "cannot watch for signals: %m");
    return folder_open(&turn->folder, error) ?: gather(turn, error);
}

void turn_done(Turn *turn) {
    sigset_t none;

    folder_done(&turn->folder);
    lineage_done(&turn->lineage);
    campaign_list_done(&turn->campaigns);
    snapshot_done(&turn->snapshot);
    free(turn->kept);
    free(turn->failures);
    strv_done(&turn->failed);
    /* A signal that came too late to matter to this target ends us before the next. */
    (void) fflush(stdout);
    if (turn->signals >= 0 && sigemptyset(&none) == 0)
        (void) sigprocmask(SIG_SETMASK, &none, NULL);
    closep(&turn->signals);
}

static int record_failure(Turn *turn, const char *name, Error *error) {
    AUTO_FREE char *directory = layout_findings(turn->call->config.state, turn->target->name);
    AUTO_FREE char *from = path_join(turn->failures, name), *path = path_join(directory, name);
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
                             .target = turn->target->name,
                             .path = path,
                             .kind = artifact.kind,
                             .sha256 = artifact.sha256,
                             .size = artifact.size,
                             .time = time_now() };
    r = db_failed(turn, crash_record(turn->call->control.db, &crash), error);
    /* Triage has removed it as one duplicate too many. */
    if (r == 0 && is_new_file)
        (void) unlink(path);
    turn->recorded += r > 0;
    strv_add(&turn->failed, artifact_name_sha1(name));
    return MIN(r, 0);
}

static int record_failures(Turn *turn, Error *error) {
    CLEANUP(strv_done) Strv names = { 0 };

    int r = corpus_list(turn->failures, &names, error);
    STRV_FOREACH (name, &names)
        if (r == 0 && artifact_name_is_candidate(name) && artifact_name_sha1(name))
            r = record_failure(turn, name, error);
    if (turn->recorded > 0)
        log_warning("%s: inputs that fail are now findings: %" PRId64
                    "; see 'fuzzctl triage' and 'fuzzctl bugs'",
                    turn->target->name, turn->recorded);
    return r;
}

int turn_merge(Turn *turn, const char *inputs, const char *base, Error *error) {
    CLEANUP(strv_done) Strv argv = call_sibling(turn->call, "fuzz-exec");
    Error merge_error;

    int r = lineage_scratch(&turn->lineage, "kept", &turn->kept, error)
                ?: lineage_scratch(&turn->lineage, "failures", &turn->failures, error);
    if (r < 0)
        return r;
    strv_add_all(&argv, "--merge", turn->kept, "--failures", turn->failures);
    if (base)
        strv_add_all(&argv, "--base", base);
    strv_add_all(&argv, turn->target->name, inputs);

    /* What it has found counts even if it did not get to the end. */
    const int merged = command_run(&argv, MERGE_TIMEOUT, turn->signals, &merge_error);
    r = record_failures(turn, error);
    if (r < 0 || merged == 0 || merged == -ECANCELED)
        return r ?: merged;
    return error_set(error, merged, "the merge failed, so nothing is changed: %s", merge_error.message);
}

/* AFL++ has copies of its inputs, and a single libFuzzer has them in memory. In fork mode it would look for
 * those that are gone. */
static bool misses_inputs(const Turn *turn, const Campaign *campaign, const Difference *difference) {
    CLEANUP(attempt_done) Attempt attempt = { 0 };

    return difference->surplus.count > 0 && engine_of(turn->target)->merges_onto &&
           attempt_get_last(turn->call->control.db, campaign->id, &attempt) == 0 && attempt.workers != 0;
}

static int ask_to_reload(const Turn *turn, const Campaign *campaign, Error *error) {
    AUTO_FREE char *path = layout_campaign(turn->call->config.state, campaign->id, CAMPAIGN_RELOAD);
    AUTO_FREE char *bell = layout_campaign(turn->call->config.state, campaign->id, CAMPAIGN_BELL);
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0660);

    /* Without a directory it has not begun. */
    if (fd < 0 && errno != ENOENT)
        return error_set(error, negative_errno(), "cannot make %s: %m", path);
    bell_ring(bell);
    return 0;
}

int turn_amend(Turn *turn, const char *from, const Difference *difference, bool is_news, Error *error) {
    Folder *folder = &turn->folder;
    struct stat state = { 0 };

    if (difference->missing.count + difference->surplus.count == 0)
        return 0;
    /* A native engine runs as the owner of the state.  */
    (void) stat(turn->call->config.state, &state);
    int r = folder_make(folder, state.st_uid, state.st_gid, error);
    const mode_t mask = umask(022);
    r = r ?: folder_amend(folder, &turn->lineage, from, difference, error);
    (void) umask(mask);

    r = r ?: list_campaigns(turn, error);
    LIST_FOREACH (campaign, &turn->campaigns)
        if (r == 0 && streq(campaign->target, turn->target->name) &&
            (is_news || misses_inputs(turn, campaign, difference)))
            r = ask_to_reload(turn, campaign, error);
    return r;
}

void turn_report(const Turn *turn, json_t *object, const char *text) {
    json_put_text(object, "target", turn->target->name);
    json_put_count(object, "failed", (int64_t) turn->failed.count);
    if (turn->call->json) {
        output_json(object);
        return;
    }
    json_decref(object);
    if (turn->failed.count > 0)
        output_line("%s; %zu failed", text, turn->failed.count);
    else
        output_line("%s", text);
}

int turn_status(const Turn *turn, int r, const Error *error) {
    if (r == -ECANCELED)
        return cli_fail(EXIT_AGAIN, "%s: stopped, so nothing is changed", turn->target->name);
    return r < 0 ? cli_fail(EXIT_FAILURE, "%s: %s", turn->target->name, error->message) : EXIT_SUCCESS;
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
