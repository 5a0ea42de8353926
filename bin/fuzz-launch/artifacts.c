/* What the launcher does with findings: records those that crashwatch has missed, copies them to the project,
 * and takes failing inputs out of the corpus. */
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "artifact/artifact.h"
#include "artifact/name.h"
#include "base/file.h"
#include "base/path.h"
#include "config/options.h"
#include "db/crash.h"
#include "launch.h"
#include "process/child.h"
#include "process/status.h"
#include "runner/harvest.h"
#include "state/layout.h"

static int record(Launch *launch, const char *path, const Artifact *artifact, const char *variant) {
    const NewCrash crash = { .campaign_id = launch->campaign.id,
                             .path = path,
                             .kind = artifact->kind,
                             .sha256 = artifact->sha256,
                             .size = artifact->size,
                             .time = time_now(),
                             .variant = variant };
    return crash_record(launch->db, &crash);
}

static int sweep_one(Launch *launch, DIR *dir, const char *directory, const char *name) {
    AUTO_FREE char *path = path_join(directory, name);
    Artifact artifact;
    struct stat st;

    /* One that a full disk or a kill cut short is written over when its input is found again. */
    int r = lstat(path, &st) < 0 ? 0 : crash_path_is_known(launch->db, path, st.st_size);
    if (r != 0)
        return MIN(r, 0);
    r = artifact_examine(dirfd(dir), directory, name, true, &artifact);
    if (r < 0)
        log_warning("cannot read the artifact %s: %s", path, strerror(-r));
    return r <= 0 ? 0 : record(launch, path, &artifact, NULL);
}

int artifacts_sweep(Launch *launch) {
    AUTO_FREE char *directory =
        layout_campaign(launch->config.state, launch->campaign.id, CAMPAIGN_ARTIFACTS);

    const int harvested = harvest_finish(launch->run.directory, &launch->error);
    if (db_error_is_passing(harvested))
        return harvested;
    if (harvested < 0)
        log_warning("%s", launch->error.message);

    CLEANUP(closedirp) DIR *dir = opendir(directory);
    for (const struct dirent *entry; dir && (entry = readdir(dir));) {
        const int r = entry->d_type == DT_DIR ? 0 : sweep_one(launch, dir, directory, entry->d_name);
        /* The fuzzing need not wait for the repair, which records them. */
        if (r == -EBADMSG) {
            log_warning("%s", db_message(launch->db));
            break;
        }
        if (r < 0)
            return launch_db(launch, r);
    }
    return launch_refresh(launch);
}

int64_t artifacts_newest(const Launch *launch, char **ret_name) {
    AUTO_FREE char *directory = path_join(launch->run.directory, CAMPAIGN_ARTIFACTS), *name = NULL;
    CLEANUP(closedirp) DIR *dir = opendir(directory);
    int64_t newest = 0;
    struct stat st;

    for (const struct dirent *entry; dir && (entry = readdir(dir));)
        if (artifact_name_is_candidate(entry->d_name) &&
            artifact_name_kind(directory, entry->d_name) != KIND_SLOW &&
            fstatat(dirfd(dir), entry->d_name, &st, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG(st.st_mode) &&
            file_stamp_of(&st).changed > newest) {
            newest = file_stamp_of(&st).changed;
            str_replace(&name, xstrdup(entry->d_name));
        }
    if (ret_name)
        *ret_name = TAKE(name);
    return newest;
}

void artifacts_mirror(Launch *launch, int64_t limit) {
    CLEANUP(crash_list_done) CrashList crashes = { 0 };
    Campaign *campaign = &launch->campaign;
    Error error;

    (void) crash_list_after(launch->db, campaign->id, campaign->mirrored, limit == ABSENT ? INT64_MAX : limit,
                            &crashes);
    LIST_FOREACH (crash, &crashes) {
        const int r = launch->runner->mirror(&launch->run, crash->path, &error);
        /* The next container can do it. */
        if (r == -EAGAIN || r == -ENOENT)
            return;
        if (r < 0)
            log_warning("cannot copy %s into the project: %s", crash->path, error.message);
        campaign->mirrored = crash->id;
        (void) campaign_set_mirrored(launch->db, campaign->id, crash->id);
    }
}

/* Returns the copy's path. It is named as fuzz-corpus names seeds, which keeps it from coming back. */
static char *keep_copy(const Launch *launch, const Buffer *contents) {
    AUTO_FREE char *aside = layout_aside(launch->config.state, launch->target_name);
    char sha1[SHA1_HEX_SIZE + 1];

    digest_sha1(buffer_text(contents), contents->size, sha1);
    AUTO_FREE char *path = path_join(aside, sha1);
    if (directory_make(aside, 0770) < 0 || file_replace(path, contents->data, contents->size, 0660) < 0 ||
        file_sync(path) < 0)
        return NULL;
    return TAKE(path);
}

/* Whether the input fails when it is replayed alone. An engine that runs out of memory over many inputs
 * blames whichever came last. If a busy host keeps the replay from ending, we believe the engine: the input
 * can be imported again, whereas leaving it in could fail the campaign. */
static bool fails_alone(const Launch *launch, const char *artifact) {
    CLEANUP(strv_done) Strv argv = { 0 };
    AUTO_CLOSE int fd = file_open_regular(AT_FDCWD, artifact);

    strv_take(&argv, process_sibling("fuzz-exec"));
    cli_config_forward(&launch->choice, &argv);
    if (launch->run.target->variant)
        strv_add_all(&argv, "--variant", launch->run.target->variant);
    strv_add_all(&argv, "--budget=10s", launch->run.owner, artifact);
    const int status = fd < 0 ? fd : child_capture(&argv, MINUTE, NULL, NULL);
    return status == -ETIMEDOUT || (status > 0 && status != EXIT_CONFIG && status < EXIT_CANNOT_RUN);
}

static char *artifact_path(const Launch *launch, const char *name) {
    return xasprintf("%s/" CAMPAIGN_ARTIFACTS "/%s", launch->run.directory, name);
}

static bool is_in_corpus(const Launch *launch, const char *input) {
    CLEANUP(strv_done) Strv copies = { 0 };
    if (launch->run.target && launch->runner->provides_corpus)
        corpus_find_copies(launch->run.setup.corpus, input, &copies);
    return copies.count > 0;
}

bool artifacts_is_in_corpus(const Launch *launch, const char *name) {
    AUTO_FREE char *artifact = artifact_path(launch, name);
    return is_in_corpus(launch, artifact);
}

/* The file among the target's seeds that has the contents of input, or NULL. */
static char *find_seed(const Target *target, const char *input) {
    STRV_FOREACH (folder, &target->seeds) {
        CLEANUP(strv_done) Strv copies = { 0 };
        corpus_find_copies(folder, input, &copies);
        if (copies.count > 0)
            return path_join(folder, copies.items[0]);
    }
    return NULL;
}

static bool set_aside(Launch *launch, const char *input) {
    CLEANUP(buffer_done) Buffer contents = { 0 };
    /* It is read first, since triage may remove a duplicate while the replay runs. */
    const bool fails = artifact_read(AT_FDCWD, input, &contents) == 0 && fails_alone(launch, input);
    AUTO_FREE char *copy = fails ? keep_copy(launch, &contents) : NULL;
    AUTO_FREE char *seed = copy ? find_seed(launch->run.target, copy) : NULL;
    Error error;

    const int r = copy ? launch->runner->discard(&launch->run, copy, &error) : 0;
    if (r < 0)
        log_warning("cannot take the failing input out of the corpus: %s", error.message);
    if (r > 0 && seed)
        log_info("the seed %s fails at each start; it stays there, but is left out of the corpus", seed);
    else if (r > 0)
        log_info("an input of the corpus fails at each start; it is now %s", copy);
    return r > 0;
}

/* For an engine that saves an input in its own spelling, so that no file of the corpus matches. Only inputs
 * written by hand differ so, and those are few, so each seed is tried. */
static bool set_aside_a_seed(Launch *launch) {
    STRV_FOREACH (folder, &launch->run.target->seeds) {
        CLEANUP(strv_done) Strv names = { 0 };
        (void) directory_list(folder, &names);
        STRV_FOREACH (name, &names) {
            AUTO_FREE char *seed = path_join(folder, name);
            if (is_in_corpus(launch, seed) && set_aside(launch, seed))
                return true;
        }
    }
    return false;
}

bool artifacts_set_aside(Launch *launch, const char *name) {
    AUTO_FREE char *artifact = artifact_path(launch, name);

    if (!launch->run.target)
        return false;
    return set_aside(launch, artifact) || (launch->run.engine->rewrites_inputs && set_aside_a_seed(launch));
}

static int save_artifact(Launch *launch, const Buffer *contents, Kind kind, const Target *variant) {
    /* The variant has seen no more of it. */
    const size_t size =
        variant->max_len > 0 ? MIN(contents->size, (size_t) variant->max_len) : contents->size;
    Artifact artifact = { .kind = kind, .size = (int64_t) size };
    char sha1[SHA1_HEX_SIZE + 1];

    digest_sha1(buffer_text(contents), size, sha1);
    (void) SHA256Data((const uint8_t *) buffer_text(contents), size, artifact.sha256);
    AUTO_FREE char *name = xasprintf("%s%s", artifact_name_prefix(kind), sha1);
    AUTO_FREE char *path = artifact_path(launch, name);
    const int r = file_replace(path, contents->data, size, 0644);
    if (r < 0)
        return error_set(&launch->error, r, "cannot write %s: %m", path);
    return launch_db(launch, record(launch, path, &artifact, variant->variant));
}

int artifacts_copy_from_corpus(Launch *launch, const char *path, Kind kind, const Target *variant) {
    CLEANUP(buffer_done) Buffer contents = { 0 };

    const int r = artifact_read(AT_FDCWD, path, &contents);
    /* Another campaign's check, or a minimiser, has found it first. */
    if (r == -ENOENT)
        return 0;
    if (r < 0)
        return error_set(&launch->error, r, "cannot read %s: %m", path);
    const int saved = save_artifact(launch, &contents, kind, variant);
    return saved < 0 ? saved : 1;
}

void artifacts_remove_from_corpus(const Launch *launch, const char *path, bool keep) {
    CLEANUP(buffer_done) Buffer contents = { 0 };
    AUTO_FREE char *copy =
        keep && artifact_read(AT_FDCWD, path, &contents) == 0 ? keep_copy(launch, &contents) : NULL;

    if (((keep && !copy) || unlink(path) < 0) && errno != ENOENT)
        log_warning("cannot take the failing input %s out of the corpus: %s", path, strerror(errno));
}
