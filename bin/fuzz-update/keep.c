/* Adding builds to those that are kept, and removing them. */
#include <inttypes.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "build/copy.h"
#include "build/workspace.h"
#include "cli/cli.h"
#include "db/bug.h"
#include "process/spawn.h"
#include "process/status.h"
#include "runner/runner.h"
#include "update.h"

enum {
    /* The newest, and the one before it, on which triage tries a new bug's input to learn where it began. */
    ALWAYS_KEPT = 2,
};

KeptList keep_list(const SourceWork *work, const char *target) {
    return kept_list_variant(&work->update->config, target, work->source->variant);
}

/* A candidate that a killed update has left has such a number too, and so is replaced. */
int64_t keep_candidate_number(const SourceWork *work, const char *target) {
    CLEANUP(kept_list_done) KeptList kept = kept_list(work->update->config.state, target);
    int64_t highest = kept.count > 0 ? kept.items[0].number : 0;

    LIST_FOREACH (held, &work->update->held) {
        if (!streq(held->target, target))
            continue;
        if (held->work == work)
            return held->number;
        highest = MAX(highest, held->number);
    }
    return highest + 1;
}

static int write_candidate(SourceWork *work, const Target *target, const KeptBuild *build) {
    const Config *config = &work->update->config;
    AUTO_FREE char *directory = kept_directory(config->state, target->name, build->number);
    const BuildStore *store = runner_of(target)->store;
    AUTO_FREE char *path = path_join(directory, KEPT_TRIAL), *record = kept_record(build);
    ACT_AS(work->update->state_owner);

    int r = directory_remove(directory) ?: directory_make(directory, 0775);
    if (r < 0)
        return error_set(&work->error, r, "cannot make %s: %m", directory);
    r = store ? store->pin(config, target->name, build->number, build->digest, &work->error)
              : copy_program(&(Copier){ work->folder, work->owner, &work->copies, &work->error }, target,
                             directory);
    if (r < 0)
        return r;
    r = file_replace(path, record, strlen(record), 0664) ?: file_sync(path);
    return r < 0 ? error_set(&work->error, r, "cannot write %s: %m", path) : 0;
}

/* Whether that build, or with 0 the project's own, gets as far as an input. */
static bool build_starts(const SourceWork *work, const char *target, int64_t number, Buffer *printed) {
    const Update *update = work->update;
    CLEANUP(strv_done) Strv command = { 0 };

    strv_take(&command, process_sibling("fuzz-exec"));
    cli_config_forward(&(ConfigChoice){ update->config.path, update->config.scope }, &command);
    if (number > 0)
        strv_addf(&command, "--build=%" PRId64, number);
    if (work->source->variant)
        strv_addf(&command, "--variant=%s", work->source->variant);
    strv_add_all(&command, target, "/dev/null");
    const Workspace workspace = { .directory = update->config.state,
                                  .owner = &update->state_owner,
                                  .timeout = QUERY_TIMEOUT };
    const int status = child_status(workspace_capture(&workspace, &command, printed, printed));
    return status >= 0 && status != EXIT_CONFIG && (status < EXIT_CANNOT_RUN || status > EXIT_NOT_FOUND);
}

int keep_try(SourceWork *work, const Target *target, const char *revision) {
    const Update *update = work->update;
    CLEANUP(kept_list_done) KeptList kept = keep_list(work, target->name);
    CLEANUP(buffer_done) Buffer printed = { 0 };
    AUTO_FREE char *digest = NULL, *own_revision = xstrdup(revision);
    const KeptBuild *last =
        kept.count > 0 && streq(kept.items[0].source, work->source->path) ? kept.items : NULL;
    const int64_t number = keep_candidate_number(work, target->name);
    const bool is_copied = !runner_of(target)->store;

    int r = runner_of(target)->digest(&update->config, target, &digest, &work->error);
    if (r < 0)
        return r;
    const bool is_same =
        last && streq(last->digest, digest) && streq_or_null(last->variant, work->source->variant);
    /* A program that is the same may load modules that are not. */
    const bool is_forced = update->force || (work->no_cache && is_copied);
    const char *present_revision = revision ?: "";
    if (is_same && !is_forced && streq(last->revision ?: "", present_revision))
        return false;
    r = write_candidate(work, target,
                        &(KeptBuild){ .number = number,
                                      .source = work->source->path,
                                      .revision = own_revision,
                                      .digest = digest,
                                      .program = is_copied ? target->command.items[0] : NULL,
                                      .variant = work->source->variant,
                                      .checkout = revision ? work->checkout : NULL,
                                      .first_commit = revision ? work->first_commit : NULL,
                                      .committed_at = work->committed_at });
    if (r < 0)
        return r;

    /* If there is no working build to fall back on, accept this one: a campaign that fails to start explains
     * more than we could. */
    if ((!is_copied && (!last || is_same)) || build_starts(work, target->name, number, &printed) ||
        !build_starts(work, target->name, last ? last->number : 0, NULL))
        return true;
    buffer_append(&work->log, buffer_text(&printed), printed.size);
    return error_set(&work->error, -ENOEXEC, "the new build of %s does not start%s", target->name,
                     last ? "" : " from a copy");
}

int keep_accept(SourceWork *work, const char *target) {
    AUTO_FREE char *directory =
        kept_directory(work->update->config.state, target, keep_candidate_number(work, target));
    AUTO_FREE char *candidate = path_join(directory, KEPT_TRIAL), *record = path_join(directory, KEPT_RECORD);
    ACT_AS(work->update->state_owner);

    const int r = rename(candidate, record) < 0 ? negative_errno() : file_sync(record);
    return r < 0 ? error_set(&work->error, r, "cannot write %s: %m", record) : 0;
}

static void remove_build(const Update *update, const char *target, int64_t number, const BuildStore *store) {
    AUTO_FREE char *directory = kept_directory(update->config.state, target, number);
    AUTO_FREE char *record = path_join(directory, KEPT_RECORD);
    Error error;

    /* A container may still be using it; the next update tries again. */
    if (store && store->unpin(&update->config, target, number, &error) < 0)
        return;
    ACT_AS(update->state_owner);
    (void) unlink(record);
    (void) directory_remove(directory);
}

void keep_reject(SourceWork *work, const char *target, const BuildStore *store) {
    /* The next candidate puts other files under the same names. */
    strv_done(&work->copies);
    remove_build(work->update, target, keep_candidate_number(work, target), store);
}

void keep_restore(const SourceWork *work, const Target *target) {
    CLEANUP(kept_list_done) KeptList kept = keep_list(work, target->name);
    const BuildStore *store = runner_of(target)->store;
    Error error;

    if (store && kept.count > 0 && streq(kept.items[0].source, work->source->path) &&
        store->restore(&work->update->config, target, kept.items[0].digest, &error) < 0)
        log_warning("cannot go back to the last good image of %s: %s", target->name, error.message);
}

/* Adds the revisions at which the target's open bugs were found, and the digests of those builds. */
static int list_needed(Db *db, const char *target, Strv *revisions, Strv *digests) {
    CLEANUP(bug_list_done) BugList bugs = { 0 };

    int r = bug_list(db, target, NULL, &bugs);
    LIST_FOREACH (bug, &bugs) {
        CLEANUP(example_list_done) ExampleList examples = { 0 };
        if (r < 0 || !bug->revision || (bug->status != BUG_NEW && bug->status != BUG_REPORTED))
            continue;
        strv_add(revisions, bug->revision);
        r = example_list(db, bug->id, &examples);
        LIST_FOREACH (example, &examples)
            if (example->digest)
                strv_add(digests, example->digest);
    }
    return r;
}

/* With rebuild-after, one revision may get a new build each night. Of those we keep the oldest, and the
 * oldest with each of the digests. */
static bool is_needed(const KeptList *kept, const KeptBuild *build, const Strv *revisions,
                      const Strv *digests) {
    if (!build->revision || !strv_contains(revisions, build->revision))
        return false;
    for (const KeptBuild *older = build + 1; older < kept->items + kept->count; older++)
        if (streq(older->revision ?: "", build->revision) &&
            (streq(older->digest, build->digest) || !strv_contains(digests, build->digest)))
            return false;
    return true;
}

/* Removes those of kept that come after the first few, and that no open bug needs. */
static void prune_list(const Update *update, const char *target, const KeptList *kept, size_t first_few) {
    CLEANUP(strv_done) Strv revisions = { 0 }, digests = { 0 };

    if (list_needed(update->db, target, &revisions, &digests) < 0)
        return;
    for (size_t i = first_few; i < kept->count; i++)
        if (!is_needed(kept, &kept->items[i], &revisions, &digests))
            remove_build(update, target, kept->items[i].number, runner_of_build(&kept->items[i])->store);
}

/* No update will come for a variant that the configuration has lost, so those of the others clear it away. */
static void prune_former_variants(const SourceWork *work, const char *target) {
    const Config *config = &work->update->config;
    CLEANUP(kept_list_done) KeptList all = kept_list(config->state, target);

    LIST_FOREACH (build, &all) {
        if (streq_or_null(kept_variant(config, build), work->source->variant))
            continue;
        CLEANUP(kept_list_done) KeptList kept =
            kept_list_variant(config, target, kept_variant(config, build));
        if (kept.count > 0 && !kept_source(config, kept.items))
            prune_list(work->update, target, &kept, 0);
    }
}

void keep_prune(const SourceWork *work, const char *target, bool retired) {
    CLEANUP(kept_list_done) KeptList kept = keep_list(work, target);

    if (retired) {
        LIST_FOREACH (build, &kept)
            remove_build(work->update, target, build->number, runner_of_build(build)->store);
        return;
    }
    prune_list(work->update, target, &kept, ALWAYS_KEPT);
    prune_former_variants(work, target);
}
