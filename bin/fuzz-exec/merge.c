#include "merge.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>

#include "artifact/name.h"
#include "base/file.h"
#include "base/list.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/cli.h"
#include "copies.h"
#include "corpus/corpus.h"
#include "corpus/inputs.h"
#include "digest/digest.h"
#include "process/status.h"
#include "replay.h"
#include "state/layout.h"

/* libFuzzer runs, and saves, no more of an input than this. */
#define SEEN_MAX ((size_t) MIB)

enum {
    /* The time of so many inputs is added to a run's budget, for the engine's own work. */
    SPARE_INPUTS = 10,
    /* Of a step that a slow host has spoilt. After that we go a slower way, which needs no clock. */
    TRIES_MAX = 3,
};

typedef enum CandidateState {
    CANDIDATE_UNTRIED,
    CANDIDATE_PASSED,  /* the screening */
    CANDIDATE_SUSPECT, /* blamed for time or memory, which a busy host or earlier inputs may have used up */
    CANDIDATE_FAILED,
} CandidateState;

typedef struct Candidate {
    char name[SHA1_HEX_SIZE + 1];
    char seen[SHA1_HEX_SIZE + 1]; /* the SHA-1 of its first SEEN_MAX bytes */
    size_t size;
    CandidateState state;
    Kind kind;       /* of its failure */
    bool is_of_base; /* it is here only for having been blamed */
} Candidate;

typedef struct MergeState {
    const Merge *merge;
    Run *run;
    int64_t budget;
    int signals;

    /* In the run's directory. The target sees the last three. */
    char *pool, *base, *inputs, *artifacts, *merged;
    Candidate *items; /* the files of the pool */
    size_t count;
    int64_t base_count;
    int64_t blamed;
    WatchResult last;     /* of the last run */
    bool empty_timed_out; /* in that run */
    InputReader reader;
    Error error;
} MergeState;

static void merge_state_done(MergeState *merging) {
    free(merging->pool);
    free(merging->base);
    free(merging->inputs);
    free(merging->artifacts);
    free(merging->merged);
    free(merging->items);
}

static int give_up(const MergeState *merging) {
    return cli_fail(EXIT_CANNOT_RUN, "%s", merging->error.message);
}

static int read_each(MergeState *merging, const char *directory,
                     int (*take)(void *context, const void *data, size_t size, Error *error)) {
    merging->reader = (InputReader){ .limits = INPUT_LIMITS, .take = take, .context = merging };
    return inputs_read_flat(&merging->reader, directory, FLAT_LENIENT, &merging->error);
}

static int link_into(const char *path, const char *directory, const char *name, Error *error) {
    AUTO_FREE char *to = path_join(directory, name);
    if (link(path, to) < 0)
        return errno == EEXIST ? 0 : error_set(error, negative_errno(), "cannot make %s: %m", to);
    (void) chmod(to, 0644);
    return 1;
}

static int add_candidate(void *context, const void *data, size_t size, Error *error) {
    MergeState *merging = context;
    Candidate candidate = { .size = size };

    digest_sha1(data, size, candidate.name);
    digest_sha1(data, MIN(size, SEEN_MAX), candidate.seen);
    const int r = link_into(merging->reader.place, merging->pool, candidate.name, error);
    if (r <= 0)
        return r;
    merging->items = xreallocarray(merging->items, merging->count + 1, sizeof candidate);
    merging->items[merging->count++] = candidate;
    return 0;
}

static int add_to_merged(void *context, const void *data, size_t size, Error *error) {
    MergeState *merging = context;
    char name[SHA1_HEX_SIZE + 1];

    digest_sha1(data, size, name);
    merging->base_count++;
    return link_into(merging->reader.place, merging->merged, name, error);
}

/* An engine that cannot merge onto the base gets that among its inputs. */
static int fill_pool(MergeState *merging) {
    copies_make_directory(merging->pool, 0700);
    copies_make_directory(merging->base, 0700);

    int r =
        merging->merge->base ? corpus_fill(merging->base, NULL, merging->merge->base, &merging->error) : 0;
    if (r == 0)
        r = read_each(merging, merging->inputs, add_candidate);
    return r < 0 || merging->run->engine->merges_onto ? r : read_each(merging, merging->base, add_candidate);
}

static int mark_failed(MergeState *merging, Candidate *culprit) {
    const char *directory = merging->merge->failures;
    CLEANUP(buffer_done) Buffer contents = { 0 };

    culprit->state = CANDIDATE_FAILED;
    if (!directory)
        return 0;
    AUTO_FREE char *path = path_join(merging->pool, culprit->name);
    AUTO_FREE char *copy =
        xasprintf("%s/%s%s", directory, artifact_name_prefix(culprit->kind), culprit->name);
    AUTO_CLOSE int fd = file_open_regular(AT_FDCWD, path);
    int r = fd < 0 ? fd : fd_read_all(fd, (size_t) INPUT_LIMITS.size, &contents);
    if (r == 0)
        r = directory_make(directory, 0777);
    if (r == 0)
        r = file_replace(copy, contents.data, contents.size, 0644);
    return r < 0 ? error_set(&merging->error, r, "cannot write %s: %m", copy) : 0;
}

/* Marks culprit as failing. The inputs that a screening ran before it have passed: libFuzzer runs them in
 * order of size, and a shell's loop in order of name. */
static int blame(MergeState *merging, Candidate *culprit, Kind kind) {
    const bool by_size = merging->run->engine->merges_onto;

    if (culprit->state > CANDIDATE_PASSED)
        return 0;
    culprit->state = CANDIDATE_SUSPECT;
    culprit->kind = kind;
    merging->blamed++;
    LIST_FOREACH (other, merging)
        if (merging->run->purpose == PURPOSE_SCREEN && other->state == CANDIDATE_UNTRIED &&
            (by_size ? other->size < culprit->size : strcmp(other->name, culprit->name) < 0))
            other->state = CANDIDATE_PASSED;
    return kind == KIND_TIMEOUT || kind == KIND_OOM ? 0 : mark_failed(merging, culprit);
}

static int take_artifact(void *context, const void *data, size_t size, Error *error) {
    MergeState *merging = context;
    const Kind kind = artifact_name_kind("", path_basename(merging->reader.place));
    char sha1[SHA1_HEX_SIZE + 1];
    bool known = false;
    int r = 0;

    merging->empty_timed_out |= size == 0 && kind == KIND_TIMEOUT;
    /* libFuzzer runs no empty file. It saves one when it fails between inputs, as for a leak at its exit. */
    if (size == 0 || kind == KIND_SLOW || !artifact_name_sha1(path_basename(merging->reader.place)))
        return 0;
    digest_sha1(data, size, sha1);
    LIST_FOREACH (candidate, merging)
        if (r == 0 && (streq(candidate->name, sha1) || streq(candidate->seen, sha1))) {
            known = true;
            r = blame(merging, candidate, kind);
        }
    if (known)
        return r;

    /* It came from the base, and has the same right to a second run. */
    const size_t before = merging->count;
    r = add_candidate(merging, data, size, error);
    if (merging->count == before)
        return r;
    merging->items[before].is_of_base = true;
    return blame(merging, &merging->items[before], kind);
}

static bool takes_part(const Run *run, const Candidate *candidate) {
    if (run->purpose == PURPOSE_REPLAY)
        return strv_contains(&run->inputs, candidate->name);
    return candidate->state <= (run->purpose == PURPOSE_SCREEN ? CANDIDATE_UNTRIED : CANDIDATE_PASSED);
}

/* Lays out the run's directory afresh. Returns the number of inputs. */
static int lay_out(MergeState *merging) {
    int count = 0, r = directory_remove(merging->inputs) ?: directory_remove(merging->artifacts);
    if (r < 0)
        return error_set(&merging->error, r, "cannot clear %s: %m", merging->run->directory);

    copies_make_directory(merging->inputs, 0755);
    copies_make_directory(merging->merged, 0777);
    LIST_FOREACH (candidate, merging) {
        if (r < 0 || !takes_part(merging->run, candidate))
            continue;
        AUTO_FREE char *path = path_join(merging->pool, candidate->name);
        r = link_into(path, merging->inputs, candidate->name, &merging->error);
        count++;
    }
    merging->base_count = 0;
    if (r >= 0 && merging->run->purpose == PURPOSE_MERGE && merging->run->engine->merges_onto)
        r = read_each(merging, merging->base, add_to_merged);
    return r < 0 ? r : count;
}

/* Whether a status is ours, and says nothing of the inputs. */
static bool is_no_verdict(int status) {
    return status == EXIT_INCONCLUSIVE || status == EXIT_CANNOT_RUN || status == EXIT_SIGNAL + SIGTERM;
}

int merge_prepare_run(Run *run, Error *error) {
    int r, tries = 0;

    do
        r = runner_of(run->target)->check(run, false, error);
    while ((r == -EAGAIN || r == -ETIMEDOUT) && ++tries < TRIES_MAX);
    return r;
}

/* One run of the engine. Returns its status, or ours. */
static int run_engine(MergeState *merging, Purpose purpose) {
    Run *run = merging->run;

    run->purpose = purpose;
    merging->last = (WatchResult){ 0 };
    merging->empty_timed_out = false;
    const int count = lay_out(merging);
    if (count == 0)
        return EXIT_SUCCESS;
    if (count < 0 || merge_prepare_run(run, &merging->error) < 0)
        return give_up(merging);
    const int64_t inputs = purpose == PURPOSE_REPLAY ? 1 : count + merging->base_count + SPARE_INPUTS;
    merging->last =
        replay_run(run, merging->budget ?: MIN(run->setup.timeout * inputs, DAY), merging->signals);
    return merging->last.verdict.status;
}

/* The same, and blames the inputs on which it fails. */
static int run_and_blame(MergeState *merging, Purpose purpose) {
    const int status = run_engine(merging, purpose);
    if (is_no_verdict(status))
        return status;
    int r = read_each(merging, merging->artifacts, take_artifact);
    LIST_FOREACH (candidate, merging)
        if (r == 0 && status != 0 && purpose == PURPOSE_SCREEN &&
            streq(candidate->name, merging->last.signs.tried))
            r = blame(merging, candidate, status == SCREEN_TIMED_OUT ? KIND_TIMEOUT : KIND_CRASH);
    return r < 0 ? give_up(merging) : status;
}

/* For a last run that has failed with that status, through no fault of an input. */
static int blame_target(const MergeState *merging, int status) {
    const char *complaint = merging->last.signs.complaint;
    return cli_fail(status, "%s has failed with status %d, but not on one of the inputs%s%s",
                    merging->run->target_name, status, complaint[0] ? ": " : "", complaint);
}

/* libFuzzer begins with the empty input, and times that by the clock too. Returns our exit status. */
static int retry_empty_input(MergeState *merging) {
    CLEANUP(run_done) Run empty = { .output = -1 };

    if (copies_make_empty_run(merging->run, &empty, &merging->error) < 0 ||
        merge_prepare_run(&empty, &merging->error) < 0)
        return give_up(merging);
    const int status =
        replay_run(&empty, merging->budget ?: empty.setup.timeout, merging->signals).verdict.status;
    if (status == EXIT_SUCCESS || is_no_verdict(status))
        return status;
    return cli_fail(status, "%s %s even on an empty input", merging->run->target_name,
                    status == EXIT_HUNG ? "hangs" : "fails");
}

/* Replays the inputs, and goes on after each one that fails. */
static int screen(MergeState *merging) {
    for (int false_starts = 0; false_starts < TRIES_MAX;) {
        const int64_t before = merging->blamed;
        int status = run_and_blame(merging, PURPOSE_SCREEN);
        if (status == EXIT_SUCCESS || is_no_verdict(status))
            return status;
        if (merging->blamed > before)
            continue;
        status = merging->empty_timed_out ? retry_empty_input(merging) : blame_target(merging, status);
        if (status != EXIT_SUCCESS)
            return status;
        false_starts++;
    }
    LIST_FOREACH (candidate, merging)
        if (candidate->state == CANDIDATE_UNTRIED) {
            candidate->state = CANDIDATE_SUSPECT;
            candidate->kind = KIND_CRASH;
            merging->blamed++;
        }
    return EXIT_SUCCESS;
}

static int keep(MergeState *merging, const Candidate *candidate, const char *kept) {
    AUTO_FREE char *path = path_join(merging->pool, candidate->name);
    return candidate->is_of_base ? 0 : MIN(link_into(path, kept, candidate->name, &merging->error), 0);
}

/* Runs each suspect alone, and on scheduled time. One that passes is kept, since no merge has seen its
 * coverage. */
static int retry_suspects(MergeState *merging, const char *kept) {
    LIST_FOREACH (candidate, merging) {
        if (candidate->state != CANDIDATE_SUSPECT)
            continue;
        strv_done(&merging->run->inputs);
        strv_add(&merging->run->inputs, candidate->name);
        const int status = run_engine(merging, PURPOSE_REPLAY);
        if (is_no_verdict(status))
            return status;

        if (merging->last.verdict.kind == VERDICT_HUNG && candidate->kind == KIND_CRASH)
            candidate->kind = KIND_TIMEOUT;
        if ((status == EXIT_SUCCESS ? keep(merging, candidate, kept) : mark_failed(merging, candidate)) < 0)
            return give_up(merging);
    }
    return EXIT_SUCCESS;
}

/* afl-cmin drops an input that is slow by the clock, and unlike libFuzzer does not say so. */
static bool may_have_dropped_inputs(const MergeState *merging) {
    const WatchResult *last = &merging->last;
    const int64_t timeout = merging->run->setup.timeout;

    return !merging->run->engine->merges_onto && !is_no_verdict(last->verdict.status) &&
           last->longest_stall >= timeout / 2;
}

static int keep_all_passing(MergeState *merging, const char *kept) {
    log_warning("the host is too slow to tell which inputs add coverage, so all that pass are kept");
    copies_make_directory(kept, 0700);
    LIST_FOREACH (candidate, merging)
        if (candidate->state <= CANDIDATE_PASSED && keep(merging, candidate, kept) < 0)
            return give_up(merging);
    return EXIT_SUCCESS;
}

/* Returns our exit status. What was kept is then in the directory kept. */
static int choose(MergeState *merging, const char *kept) {
    struct stat st;
    int status, tries = 0;

    (void) directory_remove(kept);
    do
        status = run_and_blame(merging, PURPOSE_MERGE);
    while (may_have_dropped_inputs(merging) && ++tries < TRIES_MAX);
    if (may_have_dropped_inputs(merging))
        return keep_all_passing(merging, kept);
    if (status != EXIT_SUCCESS)
        return is_no_verdict(status) ? status : blame_target(merging, status);
    /* The target could have put a link there. */
    if (lstat(merging->merged, &st) < 0 || !S_ISDIR(st.st_mode))
        return cli_fail(EXIT_CANNOT_RUN, "the merge of %s has left no directory", merging->run->target_name);
    return corpus_fill(kept, NULL, merging->merged, &merging->error) < 0 ? give_up(merging) : 0;
}

/* With libFuzzer the merge goes first, since it gets past any number of crashes in one run. But it sees no
 * leak, and may keep a leaking input in place of a good one. So it runs again if the screening finds any. */
static int merge_passing(MergeState *merging, const char *kept) {
    const bool merges_first = merging->run->engine->merges_onto;

    int status = merges_first ? choose(merging, kept) : EXIT_SUCCESS;
    const int64_t before = merging->blamed;
    if (status == EXIT_SUCCESS)
        status = screen(merging);
    if (status == EXIT_SUCCESS && (!merges_first || merging->blamed > before))
        status = choose(merging, kept);
    return status ?: retry_suspects(merging, kept);
}

int merge_run(const Merge *merge, Run *run, int64_t budget, int signals) {
    AUTO_FREE char *kept = path_join(run->directory, "kept");
    CLEANUP(merge_state_done) MergeState merging = {
        .merge = merge,
        .run = run,
        .budget = budget,
        .signals = signals,
        .pool = path_join(run->directory, "pool"),
        .base = path_join(run->directory, "base"),
        .inputs = path_join(run->directory, RUN_INPUTS),
        .artifacts = path_join(run->directory, CAMPAIGN_ARTIFACTS),
        .merged = path_join(run->directory, CAMPAIGN_ARTIFACTS "/" ENGINE_MERGED),
    };

    watch_outwait_starvation();
    const int status = fill_pool(&merging) < 0 ? give_up(&merging) : merge_passing(&merging, kept);
    if (status != EXIT_SUCCESS)
        return status;
    return corpus_fill(merge->into, merging.base, kept, &merging.error) < 0 ? give_up(&merging)
                                                                            : EXIT_SUCCESS;
}
