#include "target/source.h"

#include <fnmatch.h>

#include "base/path.h"
#include "base/text.h"
#include "target/kept.h"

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
    if (kept.count == 0)
        kept = kept_list(scan->config->state, name);
    return kept.count > 0 && kept.items[0].program && streq(kept.items[0].source, source->path)
               ? path_dirname(kept.items[0].program)
               : xstrdup(built);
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

void scan_add(Scan *scan, Target *target) {
    TargetList *list = &scan->list;
    const Target *earlier = NULL;
    for (size_t i = 0; i < list->count && !earlier; i++)
        if (streq(list->items[i].name, target->name))
            earlier = &list->items[i];

    if (!target_name_is_valid(target->name))
        strv_addf(&list->warnings, "%s: a target cannot be called '%s'; use " TARGET_NAME_FORM,
                  target->origin, target->name);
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
}
