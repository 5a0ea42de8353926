/* Noticing that a target has been rebuilt. */
#include <inttypes.h>

#include "base/text.h"
#include "campaign/resolve.h"
#include "db/build.h"
#include "runner/runner.h"
#include "target/variant.h"
#include "triaged.h"

/* Asking Docker costs far more than a stat(). An attempt on a new build is noticed at once anyway. */
#define QUICK_INTERVAL (5 * SECOND)
#define SLOW_INTERVAL (2 * MINUTE)

#define FOREIGN_TRIAGE_TIME (3 * MINUTE) /* for which fuzzctl run triages after its campaign ends */

/* All campaigns of a configured target use one build. A campaign that has its own command has its own. */
static char *selector_for(Db *db, const char *target, int64_t campaign_id) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    const bool has_own =
        campaign_id != ABSENT && campaign_get(db, campaign_id, &campaign) == 0 && campaign.command;
    return has_own ? xasprintf("%" PRId64, campaign_id) : xstrdup(target);
}

void variant_builds_done(VariantBuilds *variants) {
    LIST_FOREACH (variant, variants) {
        free(variant->name);
        free(variant->stamp);
    }
    free(variants->items);
    *variants = (VariantBuilds){ 0 };
}

const VariantBuild *variant_builds_find(const VariantBuilds *variants, const char *name) {
    LIST_FOREACH (variant, variants)
        if (streq(variant->name ?: "", name ?: ""))
            return variant;
    return NULL;
}

static void identify(const Config *config, const Target *target, CachedBuild *build) {
    CLEANUP(strv_done) Strv stamps = { 0 };
    Error ignored;

    build->variants.count = target_variant_count(target);
    build->variants.items = xcalloc(build->variants.count, sizeof(VariantBuild));
    for (size_t i = 0; i < build->variants.count; i++) {
        const Target *variant = target_variant_at(target, i);
        VariantBuild *entry = &build->variants.items[i];
        *entry = (VariantBuild){ .name = xstrdup(variant->variant), .sanitizers = variant->sanitizers };
        if (!variant->problem)
            (void) runner_of(variant)->identify(config, variant, &entry->stamp, &ignored);
        if (entry->stamp)
            strv_addf(&stamps, "%s%s%s", entry->name ?: "", entry->name ? "=" : "", entry->stamp);
    }
    build->stamp = stamps.count > 0 ? strv_join(&stamps, " ") : NULL;
}

static void refresh(const Daemon *daemon, CachedBuild *build) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    CLEANUP(target_done) Target target = { 0 };
    Error ignored;

    str_replace(&build->stamp, NULL);
    variant_builds_done(&build->variants);
    const int r =
        campaign_resolve(&daemon->config, daemon->db, build->selector, &campaign, &target, &ignored);
    /* A fuzzer that was run by its path is in no configuration. It counts as removed when that path no longer
     * leads to it. */
    build->removed = r == -ENOENT || (r < 0 && campaign.command);
    if (r == 0)
        identify(&daemon->config, &target, build);
    build->stale_at =
        time_monotonic() + (runner_of(&target)->identify_is_slow ? SLOW_INTERVAL : QUICK_INTERVAL);
}

static const CachedBuild *cached_build(Triage *triage, const char *target, int64_t campaign_id, bool fresh) {
    AUTO_FREE char *selector = selector_for(triage->daemon.db, target, campaign_id);
    int64_t last_build_id = triage->last_build_id;
    CachedBuild *found = NULL;

    (void) build_last_id(triage->daemon.db, &last_build_id);
    LIST_FOREACH (build, &triage->builds) {
        if (last_build_id != triage->last_build_id)
            build->stale_at = 0;
        if (streq(build->selector, selector))
            found = build;
    }
    triage->last_build_id = last_build_id;

    if (!found) {
        triage->builds.items = xreallocarray(triage->builds.items, triage->builds.count + 1, sizeof *found);
        found = &triage->builds.items[triage->builds.count++];
        *found = (CachedBuild){ .selector = TAKE(selector) };
    }
    if (fresh || time_monotonic() >= found->stale_at)
        refresh(&triage->daemon, found);
    return found;
}

const char *build_stamp(Triage *triage, const char *target, int64_t campaign_id, const char *variant,
                        bool fresh) {
    const CachedBuild *build = cached_build(triage, target, campaign_id, fresh);
    const VariantBuild *found = variant_builds_find(&build->variants, variant);
    return found ? found->stamp : build->stamp;
}

bool build_is(Triage *triage, const char *target, int64_t campaign_id, const char *variant,
              const char *stamp) {
    const char *cached = build_stamp(triage, target, campaign_id, variant, false);
    if (cached && streq(cached, stamp))
        return true;
    const char *fresh = build_stamp(triage, target, campaign_id, variant, true);
    return fresh && streq(fresh, stamp);
}

bool example_is_current(Triage *triage, const Example *example) {
    return build_is(triage, example->target, example->campaign_id, example->variant, example->stamp);
}

bool example_lacks_variant(Triage *triage, const Example *example) {
    const CachedBuild *build = cached_build(triage, example->target, example->campaign_id, false);
    return build->stamp && !variant_builds_find(&build->variants, example->variant);
}

VariantBuilds build_variants(Triage *triage, const char *target, int64_t campaign_id) {
    const VariantBuilds *cached = &cached_build(triage, target, campaign_id, false)->variants;
    VariantBuilds copy = { xcalloc(cached->count + 1, sizeof(VariantBuild)), 0 };

    LIST_FOREACH (variant, cached)
        copy.items[copy.count++] =
            (VariantBuild){ xstrdup(variant->name), xstrdup(variant->stamp), variant->sanitizers };
    return copy;
}

bool build_is_removed(Triage *triage, const char *target, int64_t campaign_id) {
    return cached_build(triage, target, campaign_id, false)->removed;
}

bool build_is_foreign(Triage *triage, const char *target, int64_t campaign_id) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    return build_is_removed(triage, target, campaign_id) && campaign_id != ABSENT &&
           campaign_get(triage->daemon.db, campaign_id, &campaign) == 0 && !campaign.command &&
           (campaign.ended_at == ABSENT || time_now() - campaign.ended_at <= FOREIGN_TRIAGE_TIME);
}

void builds_done(Triage *triage) {
    LIST_FOREACH (build, &triage->builds) {
        free(build->selector);
        free(build->stamp);
        variant_builds_done(&build->variants);
    }
    free(triage->builds.items);
}
