/* Joins targets: and the sources. Of two targets with one name the earlier counts, and an entry of
 * targets: with a command comes before every source. Variants of one name become one target. */
#include "base/path.h"
#include "base/text.h"
#include "target/join.h"
#include "target/kept.h"
#include "target/own.h"
#include "target/source.h"
#include "target/variant.h"

static const struct {
    const char *kind;
    SourceReader *read;
} sources[] = {
    { "cargo-fuzz", cargo_source_read },    { "compose", compose_source_read },
    { "directory", directory_source_read }, { "go", go_source_read },
    { "lodestar", lodestar_source_read },   { "bitcoinfuzz", bitcoinfuzz_source_read },
};

static int scan_source(Scan *scan, const SourceConfig *source, Error *error) {
    for (size_t i = 0; i < ARRAY_SIZE(sources); i++)
        if (streq(sources[i].kind, source->kind))
            return sources[i].read(scan, source, error);
    return error_set(error, -EINVAL, "%s: there is no source '%s'", source->origin, source->kind);
}

/* Once the one target that is wanted has been found, only its other variants are of interest. */
static bool scan_needs(const Scan *scan, const SourceConfig *source) {
    return !scan->only || scan->list.count == 0 ||
           (source->variant && target_joins_sources(scan->list.items));
}

/* Reads on past a broken source, and then fails with the first one's error. A broken source of variants costs
 * only its own variant, so it fails only a search that has found nothing. */
static int scan_all(Scan *scan, Error *error) {
    int result = 0;
    own_targets_read(scan);
    for (size_t i = 0; i < scan->config->source_count; i++) {
        const SourceConfig *source = &scan->config->sources[i];
        Error failure;
        if (!scan_needs(scan, source) || scan_source(scan, source, &failure) == 0)
            continue;
        if (source->variant)
            scan_set_failure(scan, source, failure.message);
        if (result == 0 && (!source->variant || scan->only))
            result = error_set(error, -EINVAL, "%s", failure.message);
    }
    join_add_missing(scan);
    return result;
}

static Strv scan_names(const Scan *scan) {
    Strv names = { 0 };
    for (size_t i = 0; i < scan->list.count; i++)
        strv_add(&names, scan->list.items[i].name);
    return names;
}

/* What an entry of targets: becomes when it has no command, and no source has its name. */
static Target orphan_new(const Scan *scan, const TargetConfig *own, const Strv *names) {
    Target target = target_new(scan->config, own, own->name, "targets", own->origin, RUNNER_NATIVE);
    const char *reason = env_get(&scan->passed_over, own->name);
    const char *nearest = text_nearest(own->name, names);

    str_replace(&target.problem, NULL);
    if (reason)
        target_set_problem(&target, "%s: '%s' is no target: %s", own->origin, own->name, reason);
    else if (nearest)
        target_set_problem(&target,
                           "%s: no source has '%s'; the nearest is '%s': rename it, or give it a command",
                           own->origin, own->name, nearest);
    else
        target_set_problem(&target, "%s: no source has '%s'; give it a command, or add its source",
                           own->origin, own->name);
    return target;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const Target *) a)->name, ((const Target *) b)->name);
}

static TargetList scan_take_list(Scan *scan) {
    TargetList list = scan->list;
    scan->list = (TargetList){ 0 };
    for (size_t i = 0; i < list.count; i++)
        join_variants(scan, &list.items[i]);
    if (list.count > 1)
        qsort(list.items, list.count, sizeof(Target), compare_names);
    return list;
}

int target_list(const Config *config, TargetList *ret_list, Error *error) {
    CLEANUP(scan_done) Scan scan = { .config = config };
    const int r = scan_all(&scan, error);
    if (r < 0)
        return r;

    CLEANUP(strv_done) Strv names = scan_names(&scan);
    for (size_t i = 0; i < config->target_count; i++)
        if (!strv_contains(&names, config->targets[i].name)) {
            Target orphan = orphan_new(&scan, &config->targets[i], &names);
            scan_add(&scan, &orphan);
        }
    *ret_list = scan_take_list(&scan);
    return 0;
}

static int list_source(Scan *scan, const SourceConfig *source, TargetList *ret_list, Error *error) {
    const int r = scan_source(scan, source, error);
    if (r == 0)
        *ret_list = scan_take_list(scan);
    return r;
}

int target_list_source(const Config *config, const SourceConfig *source, TargetList *ret_list, Error *error) {
    CLEANUP(scan_done) Scan scan = { .config = config };
    return list_source(&scan, source, ret_list, error);
}

int target_list_built(const Config *config, const SourceConfig *source, const char *output,
                      TargetList *ret_list, Error *error) {
    CLEANUP(scan_done) Scan scan = { .config = config, .ignores_kept = true, .build_output = output };
    return list_source(&scan, source, ret_list, error);
}

int target_list_compose(const char *path, TargetList *ret_list, Error *error) {
    const Config config = { .defaults = settings_empty() };
    AUTO_FREE char *absolute = path_absolute(path);
    const SourceConfig source = { .path = absolute };
    CLEANUP(scan_done) Scan scan = { .config = &config };

    const int r = compose_source_read(&scan, &source, error);
    if (r < 0)
        return r;
    *ret_list = scan_take_list(&scan);
    return 0;
}

int target_find(const Config *config, const char *name, Target *ret_target, Error *error) {
    return target_find_build(config, name, 0, ret_target, error);
}

static void use_variant_of_build(const Config *config, Target *target, int64_t number) {
    CLEANUP(kept_list_done) KeptList found = kept_find(config->state, target->name, number);
    Error ignored;

    if (found.count > 0)
        (void) target_use_variant(target, kept_variant(config, found.items), &ignored);
}

int target_find_build(const Config *config, const char *name, int64_t build, Target *ret_target,
                      Error *error) {
    CLEANUP(scan_done) Scan one = { .config = config, .only = name, .kept_build = build },
                            all = { .config = config };
    int r = scan_all(&one, error);
    if (r == 0 && one.list.count == 0) {
        one.any_profile = true;
        r = scan_all(&one, error);
    }
    if (one.list.count > 0) {
        *ret_target = one.list.items[--one.list.count];
        join_variants(&one, ret_target);
        if (build > 0)
            use_variant_of_build(config, ret_target, build);
        return 0;
    }
    if (r < 0)
        return error_set(error, r, "cannot look for the target '%s': %s", name, error->message);

    /* Only now read every target, to name the nearest. */
    (void) scan_all(&all, error);
    CLEANUP(strv_done) Strv names = scan_names(&all);
    const TargetConfig *own = config_target(config, name);
    const char *reason = target_name_is_valid(name) ? env_get(&one.passed_over, name) : NULL;
    if (own) {
        *ret_target = orphan_new(&one, own, &names);
        return 0;
    }
    if (reason)
        return error_set(error, -ENOENT, "'%s' is no target: %s", name, reason);
    if (names.count > 0)
        return error_set(error, -ENOENT, "unknown target '%s'%s; fuzz-targets lists all", name,
                         text_suggest(name, &names).text);
    return error_set(error, -ENOENT, "unknown target '%s': there are none; add sources: or targets: to %s",
                     name, config->path);
}
