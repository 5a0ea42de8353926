#include "target/own.h"

#include "base/path.h"
#include "base/text.h"
#include "target/native.h"
#include "target/variant.h"

static void refuse_ignored_keys(Target *target, const VariantConfig *variant) {
    const EngineTraits *engine = engine_traits(target->engine);
    const char *key = NULL;

    if (variant->engine_args.count > 0 && !engine->takes_engine_args)
        key = "engine-args";
    else if (variant->replayer.count > 0 && !engine->takes_replayer)
        key = "replayer";
    if (key)
        target_set_problem(target, "%s: this variant runs on the engine %s, which takes no %s:; remove it",
                           variant->origin, engine->name, key);
}

static Target variant_new(Scan *scan, const TargetConfig *own, const VariantConfig *variant,
                          const char *dir) {
    CLEANUP(settings_done) Settings settings = settings_empty();
    /* The target's keys with the variant's over them. It owns nothing. */
    TargetConfig keys = *own;

    settings_overlay(&settings, &own->settings);
    settings_overlay(&settings, &variant->settings);
    keys.settings = settings;
    if (variant->engine_args.count > 0)
        keys.engine_args = variant->engine_args;
    if (variant->replayer.count > 0)
        keys.replayer = variant->replayer;

    Target target = target_new(scan->config, &keys, own->name, "targets", variant->origin, RUNNER_NATIVE);
    target.variant = xstrdup(variant->name);
    if (variant->has_engine)
        target.engine = variant->engine;
    else if (!own->has_engine)
        target.engine = native_engine_of(variant->command.items[0], dir);
    native_set_command(&target, &keys, &variant->command, dir, &scan->list.warnings);
    refuse_ignored_keys(&target, variant);
    return target;
}

static Target with_variants(Scan *scan, const TargetConfig *own, const char *dir) {
    Target target = variant_new(scan, own, &own->variants[0], dir);

    for (size_t i = 1; i < own->variant_count; i++) {
        Target variant = variant_new(scan, own, &own->variants[i], dir);
        target_add_variant(&target, &variant);
    }
    return target;
}

static Target with_command(Scan *scan, const TargetConfig *own, const char *dir) {
    Target target = target_new(scan->config, own, own->name, "targets", own->origin, RUNNER_NATIVE);
    native_set_command(&target, own, &own->command, dir, &scan->list.warnings);
    return target;
}

void own_targets_read(Scan *scan) {
    for (size_t i = 0; i < scan->config->target_count; i++) {
        const TargetConfig *own = &scan->config->targets[i];
        if ((own->command.count == 0 && own->variant_count == 0) ||
            (scan->only && !streq(scan->only, own->name)))
            continue;
        AUTO_FREE char *dir = path_dirname(scan->config->path);
        Target target = own->variant_count > 0 ? with_variants(scan, own, dir) : with_command(scan, own, dir);
        scan_add(scan, &target);
    }
}
