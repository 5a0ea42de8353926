#include "hunt.h"

#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "cli/cli.h"
#include "suspects.h"

/* As many as fit into what we read from git. */
#define COMMITS_MAX "--max-count=60000"
#define CATCH_UPS_MAX "--max-count=8"

enum {
    /* A commit that only changes the same file is seldom to blame, and is worth so many builds. */
    FILE_DOUBTS_MAX = 2,
    /* So far we look back from a fork that gives no verdict. */
    BEFORE_FORK_MAX = 256,
};

/* A line of commits: of the checkout, or of one submodule while the rest stays at base. */
typedef struct Stretch {
    Hunt *hunt;
    const Repository *repository;
    const Point *base;
    bool is_branch; /* it starts with a merge, and goes on with a parent other than the first */
    Strv commits;
    Line line;
    Error *error;
} Stretch;

static void stretch_done(Stretch *stretch) {
    strv_done(&stretch->commits);
    free(stretch->line.places);
}

void hunt_done(Hunt *hunt) {
    strv_done(&hunt->hints);
    free(hunt->fixed_words);
}

void answer_done(Answer *answer) {
    free(answer->before);
    free(answer->after);
    free(answer->note);
    json_decref(answer->within);
    *answer = (Answer){ 0 };
}

static Point point_in(const Stretch *stretch, const char *commit) {
    if (!stretch->base)
        return point_of(commit);
    Point point = point_copy(stretch->base);
    env_set(&point.pins, stretch->repository->path, commit);
    return point;
}

static Side side_of(const Hunt *hunt, const Point *point) {
    switch (judge_recall(hunt->judge, point)) {
    case JUDGED_UNTRIED:
        return SIDE_UNTRIED;
    case JUDGED_HAS_BUG:
        return hunt->is_for_fix ? SIDE_BEFORE : SIDE_AFTER;
    case JUDGED_CLEAN:
        return hunt->is_for_fix ? SIDE_AFTER : SIDE_BEFORE;
    case JUDGED_OTHER:
        return streq_or_null(judge_words(hunt->judge, point), hunt->fixed_words) ? SIDE_AFTER : SIDE_UNKNOWN;
    case JUDGED_NO_BUILD:
        break;
    }
    return SIDE_UNKNOWN;
}

/* Its commits have been listed. The first lies after the turn. */
static void stretch_survey(Stretch *stretch) {
    const Hunt *hunt = stretch->hunt;

    stretch->line = (Line){ xcalloc(stretch->commits.count + 1, sizeof(Place)), stretch->commits.count };
    for (size_t i = 0; i < stretch->commits.count; i++) {
        CLEANUP(point_done) Point point = point_in(stretch, stretch->commits.items[i]);
        stretch->line.places[i] = (Place){
            .side = i == 0 ? SIDE_AFTER : side_of(hunt, &point),
            .is_built = judge_trusts_copies(hunt->judge) && builder_find(hunt->judge->builder, &point, NULL),
            .is_hint = strv_contains(&hunt->hints, stretch->commits.items[i]),
        };
    }
}

static void tell(const Stretch *stretch, const char *commit, const char *words) {
    const Bounds bounds = search_bounds(&stretch->line);
    const char *path = stretch->repository->path;
    AUTO_FREE char *left = bounds.before < stretch->line.count
                               ? xasprintf("; %zu in question", bounds.before - bounds.after)
                               : NULL;

    log_info("bug %" PRId64 ": %s%s%s %s%s", stretch->hunt->judge->bug->id, path, path[0] ? " " : "",
             format_revision(commit).text, words, left ?: "");
}

/* Returns whether its side has changed. */
static int try_place(Stretch *stretch, size_t index, bool confirms) {
    Hunt *hunt = stretch->hunt;
    CLEANUP(point_done) Point point = point_in(stretch, stretch->commits.items[index]);
    Place *place = &stretch->line.places[index];
    const Side earlier = place->side;

    const int r = judge_try(hunt->judge, &point, confirms, stretch->error);
    if (r < 0)
        return r;
    place->side = side_of(hunt, &point);
    hunt->steps += earlier == SIDE_UNTRIED && place->side != SIDE_UNKNOWN;
    if (place->side != earlier)
        tell(stretch, stretch->commits.items[index], judge_words(hunt->judge, &point));
    return place->side != earlier;
}

/* A flaky bug may hide from the few runs of a step, so the bound that passes gets more. */
static int narrow(Stretch *stretch) {
    for (int r;;) {
        for (size_t next; (next = search_narrow(&stretch->line)) != SEARCH_DONE;)
            if ((r = try_place(stretch, next, false)) < 0)
                return r;
        const Bounds bounds = search_bounds(&stretch->line);
        const size_t passing = stretch->hunt->is_for_fix ? bounds.after : bounds.before;
        if (passing == 0 || passing == stretch->line.count)
            return 0;
        if ((r = try_place(stretch, passing, true)) <= 0)
            return r;
    }
}

/* Returns whether it has found a later turn. */
static int doubt(Stretch *stretch) {
    const Hunt *hunt = stretch->hunt;
    const Judge *judge = hunt->judge;
    const size_t before = search_bounds(&stretch->line).before;
    const bool fails_at_start =
        !stretch->base && judge->reference && streq(judge->reference->commit.name, stretch->commits.items[0]);
    CLEANUP(strv_done) Strv failing =
        fails_at_start ? failing_lines_of(hunt->repository, judge->reference, &judge->signature)
                       : (Strv){ 0 };

    suspects_mark(stretch->repository, &stretch->commits, &stretch->line, &failing);
    for (int file_doubts = 0; hunt->steps < hunt->steps_max;) {
        size_t next = search_doubt(&stretch->line, SUSPICION_LINES);
        if (next == SEARCH_DONE && file_doubts++ < FILE_DOUBTS_MAX)
            next = search_doubt(&stretch->line, SUSPICION_FILE);
        if (next == SEARCH_DONE)
            break;
        const int r = try_place(stretch, next, false);
        if (r < 0 || search_bounds(&stretch->line).before != before)
            return r < 0 ? r : true;
    }
    return false;
}

static char *explain_gap(const Stretch *stretch, Bounds bounds) {
    const size_t count = bounds.before - bounds.after - 1;

    if (count == 0 && bounds.before < stretch->line.count)
        return NULL;
    if (count == 0)
        return xstrdup(stretch->hunt->is_for_fix
                           ? "no commit before it was found to have the bug"
                           : "it is the first commit; the bug came with it, or lies outside this repository");

    CLEANUP(point_done) Point point = point_in(stretch, stretch->commits.items[bounds.after + 1]);
    const char *words = judge_words(stretch->hunt->judge, &point);
    if (count == 1)
        return xasprintf("the commit before it %s", words);
    return xasprintf("%zu commits before it give no verdict; the newest %s", count, words);
}

static int find_turn(Stretch *stretch, Answer *answer);

/* A branch that a merge has taken in. */
typedef struct Branch {
    const char *merge;
    const char *main; /* the merge's first parent */
    const char *tip;
    Strv own; /* the first parents of tip that main lacks, from tip on */
} Branch;

static void branch_done(Branch *branch) {
    strv_done(&branch->own);
}

/* Searches its own commits, and so many of the main line's from where it forks. Returns whether the last of
 * those gives no verdict. */
static int search_branch(const Stretch *outer, const Branch *branch, size_t beyond, Answer *answer) {
    const Repository *repository = outer->repository;
    CLEANUP(stretch_done) Stretch stretch = { outer->hunt, repository, outer->base, .is_branch = true,
                                              .error = outer->error };
    AUTO_FREE char *limit = xasprintf("--max-count=%zu", branch->own.count + beyond);
    CLEANUP(strv_done) Strv line =
        repository_list(repository, "rev-list", "--first-parent", limit, branch->tip, "--");
    /* The branch may have had the bug, or the fix, only since it has caught up with the main line. */
    CLEANUP(strv_done) Strv merges = repository_list(repository, "rev-list", "--first-parent", "--merges",
                                                     CATCH_UPS_MAX, branch->tip, "--not", branch->main, "--");

    strv_add(&stretch.commits, branch->merge);
    strv_extend(&stretch.commits, &line);
    stretch_survey(&stretch);
    for (size_t i = 1; i < stretch.line.count; i++)
        stretch.line.places[i].is_hint |=
            i == 1 || i == branch->own.count + 1 || strv_contains(&merges, stretch.commits.items[i]);
    return find_turn(&stretch, answer)
               ?: line.count > branch->own.count && stretch.line.places[line.count].side == SIDE_UNKNOWN;
}

/* Returns whether the turn lies in it, and then replaces the answer. */
static int search_merged(const Stretch *outer, const Branch *branch, Answer *answer) {
    CLEANUP(answer_done) Answer within = { 0 };

    int r = search_branch(outer, branch, 1, &within);
    if (r > 0 && !within.before && !streq(within.after, branch->merge))
        r = search_branch(outer, branch, BEFORE_FORK_MAX, &within);
    if (r < 0)
        return r;

    /* If the branch had it from where it forks, it is the merge that has brought it to the main line. */
    const bool is_in_branch = !streq(within.after, branch->merge) &&
                              !repository_is_ancestor(outer->repository, within.after, branch->main);
    if (is_in_branch) {
        within.before = within.before ?: xstrdup(branch->main);
        answer_done(answer);
        *answer = within;
        within = (Answer){ 0 };
        return true;
    }
    CLEANUP(point_done) Point tip = point_in(outer, branch->tip);
    if (!answer->note && side_of(outer->hunt, &tip) == SIDE_UNKNOWN)
        answer->note = xasprintf("it is a merge, and the branch that it merges %s",
                                 judge_words(outer->hunt->judge, &tip));
    return false;
}

/* A merge lies after the turn, and its first parent does not. The turn is in a branch that it has merged, or
 * else it is the merge itself. */
static int search_branches(const Stretch *outer, Answer *answer) {
    AUTO_FREE char *merge = xstrdup(answer->after), *selector = xasprintf("%s^@", merge);
    CLEANUP(strv_done) Strv parents = repository_list(outer->repository, "rev-parse", selector);
    int r = 0;

    for (size_t i = 1; i < parents.count && r == 0; i++) {
        CLEANUP(branch_done) Branch branch = {
            merge, parents.items[0], parents.items[i],
            repository_list(outer->repository, "rev-list", "--first-parent", COMMITS_MAX, parents.items[i],
                            "--not", parents.items[0], "--")
        };
        r = search_merged(outer, &branch, answer);
    }
    return MIN(r, 0);
}

static int find_turn(Stretch *stretch, Answer *answer) {
    for (int r;;) {
        if ((r = narrow(stretch)) < 0)
            return r;
        const Bounds bounds = search_bounds(&stretch->line);
        char *const *commits = stretch->commits.items;

        answer_done(answer);
        answer->before = xstrdup(commits[bounds.before]);
        answer->after = xstrdup(commits[bounds.after]);
        answer->note = explain_gap(stretch, bounds);
        /* On a branch, the first is the merge that has led us here, and the last belongs to the line outside.
         */
        const bool is_outside = stretch->is_branch && (bounds.after == 0 || !answer->before);
        if (is_outside)
            return 0;
        if ((r = search_branches(stretch, answer)) < 0 || (r = doubt(stretch)) <= 0)
            return r;
    }
}

/* The line from newest back, as far as its commits contain oldest, which may be NULL. */
static Strv list_line(const Repository *repository, const char *newest, const char *oldest) {
    Strv commits = repository_list(repository, "rev-list", "--first-parent", COMMITS_MAX, newest, "--");
    if (!oldest)
        return commits;

    CLEANUP(strv_done) Strv all = commits,
                            later = repository_list(repository, "rev-list", "--ancestry-path", "--topo-order",
                                                    COMMITS_MAX, newest, "--not", oldest, "--");

    /* Both lists are newest first. */
    strv_add(&later, oldest);
    commits = (Strv){ 0 };
    STRV_FOREACH (commit, &later)
        if (commits.count < all.count && streq(commit, all.items[commits.count]))
            strv_add(&commits, commit);
    return commits;
}

static int search_submodules(const Stretch *outer, Answer *answer);

/* Returns whether the turn lies between the two commits of that submodule. */
static int search_submodule(const Stretch *outer, const Point *base, const char *path, const char *old,
                            const char *new, Answer *answer) {
    Hunt *hunt = outer->hunt;
    const Repository module = repository_module(hunt->repository, path);
    CLEANUP(stretch_done) Stretch stretch = { hunt, &module, base, .error = outer->error };
    CLEANUP(answer_done) Answer within = { 0 };

    if (!repository_has(&module, old) || !repository_has(&module, new) ||
        !repository_is_ancestor(&module, old, new))
        return false;
    CLEANUP(point_done) Point reverted = point_in(&stretch, old);
    int r = judge_try(hunt->judge, &reverted, false, outer->error);
    if (r < 0 || side_of(hunt, &reverted) == SIDE_AFTER)
        return MIN(r, 0);

    stretch.commits = list_line(&module, new, old);
    if (stretch.commits.count == 0)
        return false;
    stretch_survey(&stretch);
    hunt->steps_max = hunt->steps + 2 * (int64_t) log2((double) stretch.commits.count) + 3;
    r = find_turn(&stretch, &within) ?: search_submodules(&stretch, &within);
    if (r < 0 || !within.before)
        return r;

    AUTO_FREE char *subject = repository_subject(&module, within.after);
    answer->within =
        TAKE(within.within)
            ?: must_have(json_pack("{s:s, s:s, s:s, s:s, s:b}", "path", path, "revision", within.after,
                                   "before", within.before, "subject", subject, "exact", !within.note));
    return true;
}

static int search_submodules(const Stretch *outer, Answer *answer) {
    if (answer->note)
        return 0;

    CLEANUP(point_done) Point before = point_in(outer, answer->before),
                              after = point_in(outer, answer->after);
    CLEANUP(strv_done) Strv old = point_modules(outer->hunt->repository, &before),
                            new = point_modules(outer->hunt->repository, &after);
    int r = 0;

    STRV_FOREACH (module, &new) {
        AUTO_FREE char *path = xstrndup(module, strcspn(module, "="));
        if (r == 0 && env_get(&old, path) && !strv_contains(&old, module) && !env_get(&after.pins, path))
            r = search_submodule(outer, &after, path, env_get(&old, path), env_get(&new, path), answer);
    }
    return MIN(r, 0);
}

int hunt_run(Hunt *hunt, const char *newest, const char *oldest, Answer *answer, Error *error) {
    CLEANUP(stretch_done) Stretch stretch = { hunt, hunt->repository,
                                              .commits = list_line(hunt->repository, newest, oldest),
                                              .error = error };
    AUTO_FREE char *count = repository_ask(hunt->repository, "rev-list", "--count", newest, "--");

    if (stretch.commits.count == 0 || !count)
        return error_set(error, -EIO, "git cannot list the history of %s", format_revision(newest).text);
    hunt->steps = 1 + hunt->is_for_fix;
    hunt->steps_max = (int64_t) (2 * log2(strtod(count, NULL))) + 3;
    stretch_survey(&stretch);
    return find_turn(&stretch, answer) ?: search_submodules(&stretch, answer);
}
