#include "target/outdated.h"

#include "base/list.h"
#include "base/text.h"
#include "target/kept.h"
#include "target/source.h"

/* The kept build that the variant runs, if it can run and its commit is known. */
static const KeptBuild *build_in_use(const KeptList *kept, const Target *variant) {
    LIST_FOREACH (build, kept)
        if (!variant->problem && build->revision && kept_is_run_by(build, variant))
            return build;
    return NULL;
}

/* What a checkout held last is its latest, even if it was taken back to an older commit. A build from before
 * its source had a variant does not know its checkout, and is taken to share it with all. */
static const KeptBuild *latest_of_checkout(const KeptBuild *const *in_use, size_t count,
                                           const KeptBuild *build) {
    const KeptBuild *latest = build;

    for (size_t i = 0; i < count; i++)
        if (in_use[i] && in_use[i]->number > latest->number &&
            (!build->checkout || streq_or_null(in_use[i]->checkout, build->checkout)))
            latest = in_use[i];
    return latest;
}

static bool is_later_commit(const KeptBuild *a, const KeptBuild *b) {
    return a->committed_at != b->committed_at ? a->committed_at > b->committed_at : a->number > b->number;
}

/* Among the clones of a repository, the time of the commit decides: a clone that lags may be built last. The
 * commits of unrelated repositories say nothing about each other. */
static const KeptBuild *latest_of_repository(const KeptBuild *const *in_use, size_t count,
                                             const KeptBuild *build) {
    const KeptBuild *latest = latest_of_checkout(in_use, count, build);

    for (size_t i = 0; i < count; i++) {
        const KeptBuild *other = in_use[i] ? latest_of_checkout(in_use, count, in_use[i]) : NULL;
        if (other && other->first_commit && streq_or_null(other->first_commit, latest->first_commit) &&
            is_later_commit(other, latest))
            latest = other;
    }
    return latest;
}

void outdated_mark(const char *state, Target *variants, size_t count) {
    CLEANUP(kept_list_done) KeptList kept = kept_list(state, variants[0].name);
    AUTO_FREE const KeptBuild **in_use = xcalloc(count, sizeof(const KeptBuild *));

    for (size_t i = 0; i < count; i++)
        in_use[i] = build_in_use(&kept, &variants[i]);
    for (size_t i = 0; i < count; i++) {
        const KeptBuild *latest = in_use[i] ? latest_of_repository(in_use, count, in_use[i]) : NULL;
        if (!latest || streq(latest->revision, in_use[i]->revision))
            continue;
        target_set_problem(
            &variants[i],
            "%s: '%s' is out of date: it was built from %s, and %s from %s; run: fuzzctl update %s",
            in_use[i]->source, variants[i].name, format_revision(in_use[i]->revision).text,
            latest->variant ?: "another variant", format_revision(latest->revision).text, variants[i].name);
    }
}
