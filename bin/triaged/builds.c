/* Noticing that a target has been rebuilt. */
#include <inttypes.h>
#include <time.h>

#include "base/buffer.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "campaign/resolve.h"
#include "db/build.h"
#include "runner/runner.h"
#include "target/kept.h"
#include "target/variant.h"
#include "triaged.h"

/* To look a target up may mean reading its whole program, or asking Docker. So that is done seldom, and in
 * between we only glance at the times of its files. An attempt on a new build is noticed at once anyway. */
#define GLANCE_INTERVAL (5 * SECOND)
#define IMAGE_INTERVAL (2 * MINUTE)
#define LOOK_UP_INTERVAL_MAX HOUR

enum {
    /* Looking up the programs whose files have not changed may take one part in so many of a core. */
    LOOK_UP_SHARE = 5000
};

#define FOREIGN_TRIAGE_TIME (3 * MINUTE) /* for which fuzzctl run triages after its campaign ends */

/* All campaigns of a configured target use one build, and get NULL. Those that have their own command share a
 * build only if they get the same text. */
static char *command_of(Db *db, int64_t campaign_id) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    const bool has_own =
        campaign_id != ABSENT && campaign_get_command(db, campaign_id, &campaign) == 0 && campaign.command;
    return has_own ? xasprintf("%s %s", campaign.command, campaign.overrides) : NULL;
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

/* A text that differs whenever the build does. */
static char *describe(const CachedBuild *build) {
    Buffer text = { 0 };

    buffer_printf(&text, "%d %zu %s", build->removed, build->variants.count, build->stamp ?: "");
    LIST_FOREACH (variant, &build->variants)
        buffer_printf(&text, " %s", variant->name ?: "");
    return buffer_take(&text);
}

/* A text that differs once one of its programs has been replaced, or fuzz-update has kept another build. */
static char *glance_at(const Config *config, const CachedBuild *build) {
    AUTO_FREE char *kept = kept_path(config->state, build->target, "");
    CLEANUP(strv_done) Strv names = { 0 };
    Buffer text = { 0 };

    STRV_FOREACH (program, &build->programs)
        buffer_printf(&text, "%" PRId64 " ", file_changed_at(program));
    (void) directory_list(kept, &names);
    STRV_FOREACH (name, &names) {
        AUTO_FREE char *path = path_join(kept, name);
        buffer_printf(&text, "%" PRId64 " ", file_changed_at(path));
    }
    return buffer_take(&text);
}

static void note_programs(const Target *target, CachedBuild *build) {
    strv_done(&build->programs);
    for (size_t i = 0; i < target_variant_count(target); i++) {
        const Target *variant = target_variant_at(target, i);
        if (variant->command.count > 0 && !runner_of(variant)->identify_is_slow)
            strv_add(&build->programs, variant->command.items[0]);
    }
}

static int64_t cpu_time_used(void) {
    return (int64_t) clock() * SECOND / CLOCKS_PER_SEC;
}

static void look_up(const Triage *triage, CachedBuild *build) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    CLEANUP(target_done) Target target = { 0 };
    const Daemon *daemon = &triage->daemon;
    const int64_t began = cpu_time_used();
    Error ignored;

    /* This comes first, so that a change during the look-up leads to another. */
    str_replace(&build->glance, glance_at(&daemon->config, build));
    str_replace(&build->stamp, NULL);
    variant_builds_done(&build->variants);
    const int r =
        campaign_resolve(&daemon->config, daemon->db, build->selector, &campaign, &target, &ignored);
    /* A fuzzer that was run by its path is in no configuration. It counts as removed when that path no longer
     * leads to it. */
    build->removed = r == -ENOENT || (r < 0 && campaign.command);
    if (r == 0) {
        identify(&daemon->config, &target, build);
        note_programs(&target, build);
    }

    const int64_t affordable = (cpu_time_used() - began) * (int64_t) triage->builds.count * LOOK_UP_SHARE;
    const bool is_image = runner_of(&target)->identify_is_slow;
    build->stale_at = time_monotonic() + (is_image ? IMAGE_INTERVAL : MIN(affordable, LOOK_UP_INTERVAL_MAX));
    build->next_glance = time_monotonic() + GLANCE_INTERVAL;
}

static bool is_stale(const Triage *triage, CachedBuild *build) {
    const int64_t now = time_monotonic();

    if (now < build->next_glance)
        return false;
    build->next_glance = now + GLANCE_INTERVAL;
    AUTO_FREE char *glance = glance_at(&triage->daemon.config, build);
    return now >= build->stale_at || !streq(glance, build->glance);
}

static void refresh(Triage *triage, CachedBuild *build) {
    AUTO_FREE char *before = describe(build);
    look_up(triage, build);
    AUTO_FREE char *after = describe(build);
    if (!streq(before, after))
        build->rebuild = ++triage->rebuilds;
}

void builds_expire(Triage *triage) {
    LIST_FOREACH (build, &triage->builds)
        build->stale_at = build->next_glance = 0;
}

static void expire_if_new_build_ran(Triage *triage) {
    const int64_t before = triage->last_build_id;

    (void) build_last_id(triage->daemon.db, &triage->last_build_id);
    if (triage->last_build_id != before)
        builds_expire(triage);
}

static const CachedBuild *cached_build(Triage *triage, const char *target, int64_t campaign_id, bool fresh) {
    AUTO_FREE char *command = command_of(triage->daemon.db, campaign_id);

    expire_if_new_build_ran(triage);
    LIST_FOREACH (build, &triage->builds)
        if (streq(build->target, target) && streq_or_null(build->command, command)) {
            if (fresh || is_stale(triage, build))
                refresh(triage, build);
            return build;
        }

    triage->builds.items = xreallocarray(triage->builds.items, triage->builds.count + 1, sizeof(CachedBuild));
    CachedBuild *added = &triage->builds.items[triage->builds.count++];
    char *selector = command ? xasprintf("%" PRId64, campaign_id) : xstrdup(target);
    *added = (CachedBuild){ .target = xstrdup(target), .command = TAKE(command), .selector = selector };
    look_up(triage, added);
    return added;
}

Strv builds_list_rebuilt(Triage *triage, int64_t after) {
    Strv targets = { 0 };

    expire_if_new_build_ran(triage);
    LIST_FOREACH (build, &triage->builds) {
        if (is_stale(triage, build))
            refresh(triage, build);
        if (build->rebuild > after)
            strv_add(&targets, build->target);
    }
    return targets;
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
        free(build->target);
        free(build->command);
        free(build->selector);
        strv_done(&build->programs);
        free(build->glance);
        free(build->stamp);
        variant_builds_done(&build->variants);
    }
    free(triage->builds.items);
}
