#include "bisect.h"

#include <inttypes.h>

#include "base/text.h"
#include "budget/building.h"
#include "campaign/resolve.h"
#include "cli/cli.h"
#include "cli/output.h"
#include "hunt.h"
#include "target/runners.h"
#include "target/variant.h"

typedef struct Work {
    Daemon *daemon;
    const Task *task;
    Error *error;

    Bug bug;
    Example example;
    Target target;
    Origin origin;
    Repository repository;
    char *head;
    char *found; /* or NULL */
    Shelf shelf;
    Scratch scratch;
    Claim claim;
    Builder builder;
    Judge judge;
    Hunt hunt;
} Work;

static void work_done(Work *work) {
    hunt_done(&work->hunt);
    judge_done(&work->judge);
    builder_done(&work->builder);
    scratch_done(&work->scratch);
    building_release(work->daemon->config.state, &work->claim.fd);
    shelf_done(&work->shelf);
    free(work->head);
    free(work->found);
    origin_done(&work->origin);
    target_done(&work->target);
    example_done(&work->example);
    bug_done(&work->bug);
}

#define refuse(work, ...) error_set((work)->error, -EINVAL, __VA_ARGS__)

static int find_source(Work *work) {
    const Config *config = &work->daemon->config;
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    const Example *example = &work->example;
    Db *db = work->daemon->db;

    if (bug_get(db, work->task->bug_id, &work->bug) < 0 ||
        example_get(db, work->bug.example_id, &work->example) < 0)
        return error_set(work->error, -ENOENT, "%s", db_message(db));
    work->origin = origin_of(config, example->target, example->variant);
    const SourceConfig *source = work->origin.source;
    if (!source)
        return refuse(
            work, "%s comes from no source, so we cannot build it; add one with checkout: and build: to %s",
            example->target, config->path);
    if (!source_can_build(source))
        return refuse(work, "%s: this source has no command to build with; add build:", source->origin);
    if (!work->origin.top)
        return refuse(work, "%s: %s is not in git; name a clone of the project in checkout:", source->origin,
                      work->origin.folder);

    AUTO_FREE char *word =
        xstrdup(example->campaign_id != ABSENT ? output_number(example->campaign_id).text : example->target);
    if (campaign_resolve_build(config, db, word, BUILD_OF_CALLER, &campaign, &work->target, work->error) <
            0 ||
        target_use_variant(&work->target, example->variant, work->error) < 0 ||
        origin_find_owner(source, work->origin.folder, &work->repository.owner, work->error) < 0)
        return -EINVAL;
    return target_build_name(&work->target) ? 0 : refuse(work, "%s", work->target.problem);
}

static int check_history(Work *work) {
    Repository *repository = &work->repository;
    const Workspace workspace = { .directory = work->origin.top, .owner = &repository->owner };
    Commit head;

    repository->top = work->origin.top;
    repository->path = "";
    if (checkout_head(&workspace, &head, work->error) < 0)
        return refuse(work, "cannot read the history of %s: %s", repository->top, work->error->message);
    AUTO_FREE char *shallow = repository_ask(repository, "rev-parse", "--is-shallow-repository");
    AUTO_FREE char *quoted = text_shell_quote(repository->top);
    if (streq_or_null(shallow, "true"))
        return refuse(
            work, "%s is a shallow clone, with only a part of the history; run: git -C %s fetch --unshallow",
            repository->top, quoted);
    work->head = work->task->from ? repository_commit(repository, work->task->from) : xstrdup(head.name);
    if (!work->head)
        return refuse(work, "%s has no commit '%s'; fetch it, or name another", repository->top,
                      work->task->from);
    if (work->task->is_for_fix && bug_is_open(&work->bug) &&
        !repository_is_ancestor(repository, work->head, head.name))
        return refuse(work,
                      "%s is not in the history of %s, so it has fixed nothing there yet; merge it first",
                      work->task->from, repository->top);
    return 0;
}

/* The commit at which the bug was found, if that is known and still in the history. To look for the fix of a
 * bug from a build with no revision, the commit that brought it serves as well. */
static char *find_found(const Work *work) {
    const Bisection arrival = bisection_of(&work->bug, bug_last_arrival(&work->bug));
    const char *revision = bug_found_revision(&work->bug) ?: work->task->is_for_fix ? arrival.after : NULL;
    AUTO_FREE char *commit = repository_commit(&work->repository, revision);

    if (!revision || (commit && repository_is_ancestor(&work->repository, commit, work->head)))
        return TAKE(commit);
    if (!work->task->from)
        log_warning("bug %" PRId64
                    " was found at %s, which the history of %s no longer has: it was rewritten, or the "
                    "branch was changed. Searching the present one; for the old one, fetch that commit and "
                    "name it in --from",
                    work->bug.id, format_revision(revision).text, work->repository.top);
    return NULL;
}

static const char *start_of(const Work *work) {
    return work->found && !work->task->from && !work->task->is_for_fix ? work->found : work->head;
}

static int calibrate(Work *work, const char *commit) {
    const Point point = point_of(commit);

    const int r = judge_calibrate(&work->judge, &point, work->error);
    if (r > 0)
        log_info("bug %" PRId64 ": %s has the bug, in %" PRId64 " of %" PRId64 " runs", work->bug.id,
                 format_revision(commit).text, work->judge.failures, work->judge.runs);
    else if (r == 0)
        log_info("bug %" PRId64 ": %s %s", work->bug.id, format_revision(commit).text, work->error->message);
    return r;
}

/* For a commit that should have given a verdict, and has given words. */
static int explain_start(Work *work, const char *commit, const char *words) {
    const char *revision = bug_found_revision(&work->bug) ?: "", *place = work->origin.source->origin;
    AUTO_FREE char *log = builder_log_path(&work->builder), *said = xstrdup(words);
    const ShortText name = format_revision(commit);

    if (startswith(said, "does not build"))
        return refuse(work,
                      "%s: in a fresh checkout, %s %s (the log is %s); "
                      "if build: needs files that git lacks, list them in bisect-files:",
                      place, name.text, said, log);
    if (startswith(said, "has no target") && !target_program(&work->target))
        return refuse(work, "%s: build: " BUILDER_IMAGE_CURE, place);
    if (startswith(said, "has no target"))
        return refuse(work,
                      "%s: in a fresh checkout, build: leaves no %s in %s; "
                      "have it build there, from the files in git and in bisect-files:",
                      place, work->target.name, work->origin.source->path);
    if (endswith(revision, "-dirty"))
        return refuse(work, "%s %s, and the bug was found with changes that were not committed; commit them",
                      name.text, said);
    return refuse(work,
                  "%s %s, so there is nowhere to start; name a commit that has the bug in --from, "
                  "or list in bisect-files: what it needs and git lacks",
                  name.text, said);
}

static void add_hint(Work *work, const char *revision) {
    char *commit = repository_commit(&work->repository, revision);
    if (commit)
        strv_take(&work->hunt.hints, commit);
}

static int hunt_arrival(Work *work, Answer *answer) {
    const Bisection known = bisection_of(&work->bug, bug_last_arrival(&work->bug));
    const char *start = start_of(work);

    int r = calibrate(work, start);
    /* Its input may have been made smaller on a later build. */
    if (r == 0 && !streq(start, work->head) && bug_is_open(&work->bug))
        r = calibrate(work, start = work->head);
    if (r <= 0)
        return r ?: explain_start(work, start, work->error->message);
    add_hint(work, known.before);
    add_hint(work, known.after);
    return hunt_run(&work->hunt, start, NULL, answer, work->error);
}

static int hunt_fix(Work *work, Answer *answer) {
    const char *found = work->found;
    const Point head = point_of(work->head);
    const ShortText name = format_revision(work->head);

    int r = found && !streq(found, work->head) ? calibrate(work, found) : 0;
    const char *oldest = r > 0 ? found : NULL;
    r = r < 0 ? r : judge_try(&work->judge, &head, true, work->error);
    if (r < 0)
        return r;
    log_info("bug %" PRId64 ": %s %s", work->bug.id, name.text, judge_words(&work->judge, &head));
    if (r == JUDGED_HAS_BUG)
        return refuse(
            work,
            "%s still has the bug; pull the fix with 'fuzzctl update', or name a commit with it in --from",
            name.text);
    if (r == JUDGED_NO_BUILD)
        return explain_start(work, work->head, judge_words(&work->judge, &head));
    if (r == JUDGED_OTHER)
        work->hunt.fixed_words = xstrdup(judge_words(&work->judge, &head));
    if (streq_or_null(found, work->head))
        return refuse(work, "the bug was found at %s too, so no commit has fixed it; commit the fix",
                      name.text);

    r = hunt_run(&work->hunt, work->head, oldest, answer, work->error);
    if (r == 0 && !answer->before)
        return refuse(
            work,
            "no commit before %s was found to have the bug; "
            "if the history was rewritten, fetch the old one and name a commit with the fix in --from",
            name.text);
    const Point after = point_of(r == 0 ? answer->after : "");
    if (r == 0 && !answer->note && judge_recall(&work->judge, &after) == JUDGED_OTHER)
        answer->note =
            xasprintf("from there on the input %s, which may only hide the bug", work->hunt.fixed_words);
    return r;
}

/* Returns whether the commit at which the search starts builds, with the loose files or without them. */
static int start_builds(Work *work, bool takes_loose) {
    const Point start = point_of(start_of(work));
    CLEANUP(built_done) Built built = { 0 };
    AUTO_FREE char *directory = NULL;

    work->scratch.carried.takes_loose = takes_loose;
    builder_prepare(&work->builder);
    const int r = builder_find(&work->builder, &start, &built)
                      ? 0
                      : builder_build(&work->builder, &start, &built, &directory, work->error);
    return r ?: !built.failure;
}

static int choose_loose_files(Work *work) {
    Carried *carried = &work->scratch.carried;
    AUTO_FREE char *list = strv_join(&carried->loose, ", ");

    int r = carried->loose.count > 0 ? start_builds(work, false) : true;
    if (r != 0)
        return MIN(r, 0);
    r = start_builds(work, true);
    if (r > 0)
        log_info("bug %" PRId64 ": what git has does not build alone, so each build also gets %s",
                 work->bug.id, list);
    carried->takes_loose = r > 0;
    builder_prepare(&work->builder);
    return MIN(r, 0);
}

static Turn turn_of(const Work *work) {
    return work->task->is_for_fix ? TURN_FIX : bug_last_arrival(&work->bug);
}

static int prepare(Work *work) {
    Daemon *daemon = work->daemon;

    int r = find_source(work) ?: check_history(work);
    r = r ?: shelf_open(&work->shelf, &daemon->config, daemon->signals, work->error);
    r = r
            ?: scratch_open(&work->scratch, &work->origin, &work->repository, work->shelf.owner,
                            daemon->signals, work->error);
    if (r < 0)
        return r;
    work->found = find_found(work);
    /* Whoever asks again may have installed what was missing. */
    if (bisection_of(&work->bug, turn_of(work)).note)
        work->shelf.failures_since = time_now();
    work->builder = (Builder){ .config = &daemon->config,
                               .db = daemon->db,
                               .target = &work->target,
                               .scratch = &work->scratch,
                               .shelf = &work->shelf,
                               .claim = &work->claim };
    builder_prepare(&work->builder);
    work->hunt = (Hunt){ .judge = &work->judge,
                         .repository = &work->repository,
                         .is_for_fix = work->task->is_for_fix };
    return choose_loose_files(work)
               ?: judge_open(&work->judge, &work->builder, &work->bug, &work->example, work->error);
}

static int store(Work *work, Answer *answer) {
    AUTO_FREE char *subject = repository_subject(&work->repository, answer->after);

    if (!answer->note && judge_is_unsure(&work->judge))
        answer->note = xasprintf("it fails in only %" PRId64 " of %" PRId64
                                 " runs, too few to be sure that a commit passes",
                                 work->judge.failures, work->judge.runs);
    if (answer->note && answer->within)
        (void) json_object_set_new(answer->within, "exact", json_false());
    AUTO_FREE char *within = answer->within ? json_format(answer->within) : NULL;
    const Bisection bisection = {
        answer->before, answer->after, subject, !answer->note, answer->note, within
    };
    const int r = bisection_save(work->daemon->db, &work->bug, turn_of(work), &bisection);
    return r < 0 ? error_set(work->error, -EAGAIN, "%s", db_message(work->daemon->db)) : 0;
}

int bisect(Daemon *daemon, Task *task, Error *error) {
    CLEANUP(work_done) Work work = { .daemon = daemon,
                                     .task = task,
                                     .error = error,
                                     .claim = { &daemon->config, daemon->db, daemon->signals, -1 } };
    CLEANUP(answer_done) Answer answer = { 0 };

    int r = prepare(&work);
    if (r < 0)
        return r;
    r = (task->is_for_fix ? hunt_fix : hunt_arrival)(&work, &answer) ?: store(&work, &answer);
    task->builds = work.builder.count;
    if (r == 0 || r == -EINVAL)
        judge_finish(&work.judge);
    return r;
}
