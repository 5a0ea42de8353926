#include "target/source.h"

#include <fnmatch.h>

#include "base/path.h"
#include "base/text.h"
#include "target/kept.h"
#include "target/variant.h"

enum {
    SCAN_WARNINGS_MAX = 256
};

static bool matches_any(const Strv *patterns, const char *name) {
    STRV_FOREACH (pattern, patterns)
        if (fnmatch(pattern, name, 0) == 0)
            return true;
    return false;
}

char *scan_program_directory(const Scan *scan, const SourceConfig *source, const char *name,
                             const char *built) {
    CLEANUP(kept_list_done) KeptList kept = { 0 };

    if (scan->ignores_kept || (!source_can_build(source) && source->update.count == 0))
        return xstrdup(built);
    if (scan->kept_build > 0)
        kept = kept_find(scan->config->state, name, scan->kept_build);
    if (kept.count > 0 && !streq_or_null(kept_variant(scan->config, kept.items), source->variant))
        kept_list_done(&kept);
    if (kept.count == 0)
        kept = kept_list_variant(scan->config, name, source->variant);
    return kept.count > 0 && kept.items[0].program && streq(kept.items[0].source, source->path)
               ? path_dirname(kept.items[0].program)
               : xstrdup(built);
}

bool source_admits(const SourceConfig *source, const char *name) {
    return (source->include.count == 0 || matches_any(&source->include, name)) &&
           !matches_any(&source->exclude, name);
}

static char *source_number(const Scan *scan, const SourceConfig *source) {
    return xasprintf("%td", source - scan->config->sources);
}

void scan_set_failure(Scan *scan, const SourceConfig *source, const char *message) {
    AUTO_FREE char *number = source_number(scan, source);
    env_set(&scan->failures, number, message);
}

const char *scan_failure(const Scan *scan, const SourceConfig *source) {
    AUTO_FREE char *number = source_number(scan, source);
    return env_get(&scan->failures, number);
}

Target scan_new_target(const Scan *scan, const SourceConfig *source, const char *name, const char *origin) {
    Target target = target_new(scan->config, config_target(scan->config, name), name, source->kind, origin,
                               RUNNER_NATIVE);
    target.variant = xstrdup(source->variant);
    return target;
}

bool target_joins_sources(const Target *target) {
    return target->variant && !streq(target->source, "targets");
}

bool scan_wants(Scan *scan, const SourceConfig *source, const char *name) {
    if (scan->only && !streq(scan->only, name))
        return false;
    if (source->include.count > 0 && !matches_any(&source->include, name))
        scan_pass_over(scan, name, "the source at %s leaves it out; add it to include:", source->origin);
    else if (matches_any(&source->exclude, name))
        scan_pass_over(scan, name, "the source at %s leaves it out; take it from exclude:", source->origin);
    else
        return true;
    return false;
}

void scan_pass_over(Scan *scan, const char *name, const char *format, ...) {
    if (!scan->only && !config_target(scan->config, name))
        return;
    va_list ap;
    va_start(ap, format);
    AUTO_FREE char *reason = xvasprintf(format, ap);
    va_end(ap);
    env_set(&scan->passed_over, name, reason);
}

void scan_warn(Scan *scan, const Strv *warnings) {
    Strv *given = &scan->list.warnings;
    STRV_FOREACH (warning, warnings)
        if (given->count < SCAN_WARNINGS_MAX && !strv_contains(given, warning))
            strv_add(given, warning);
}

static void add_variant(TargetList *list, Target *target, Target *variant) {
    const Target *namesake = target_variant_named(target, variant->variant);
    if (namesake)
        strv_addf(&list->warnings,
                  "%s: '%s' already has a variant '%s', at %s; give one of the sources another variant:",
                  variant->origin, target->name, variant->variant, namesake->origin);
    else
        target_add_variant(target, variant);
}

void scan_add(Scan *scan, Target *target) {
    TargetList *list = &scan->list;
    Target *earlier = NULL;
    for (size_t i = 0; i < list->count && !earlier; i++)
        if (streq(list->items[i].name, target->name))
            earlier = &list->items[i];

    if (!target_name_is_valid(target->name))
        strv_addf(&list->warnings, "%s: a target cannot be called '%s'; use " TARGET_NAME_FORM,
                  target->origin, target->name);
    else if (earlier && target_joins_sources(earlier) && target->variant)
        add_variant(list, earlier, target);
    else if (earlier && !streq(earlier->source, "targets") && (earlier->variant || target->variant))
        strv_addf(
            &list->warnings,
            "%s: '%s' is hidden by the one at %s; give both sources a variant: to make them one target, "
            "or exclude one of them",
            target->origin, target->name, earlier->origin);
    else if (earlier)
        strv_addf(&list->warnings, "%s: '%s' is hidden by the one at %s; rename or exclude one of them",
                  target->origin, target->name, earlier->origin);
    else {
        list->items = xreallocarray(list->items, list->count + 1, sizeof(Target));
        list->items[list->count++] = *target;
        *target = (Target){ 0 };
    }
    target_done(target);
}

void scan_done(Scan *scan) {
    target_list_done(&scan->list);
    strv_done(&scan->passed_over);
    strv_done(&scan->failures);
}
