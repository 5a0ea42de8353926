#include "target/target.h"

#include "base/input.h"
#include "base/path.h"
#include "base/text.h"
#include "differential/dialect.h"
#include "target/source.h"

static void apply_native(Target *target, const Config *config, const TargetConfig *own) {
    AUTO_FREE char *dir = path_dirname(config->path);

    target->corpus = xstrdup(own->corpus);
    target->directory = xstrdup(own->directory);
    target->artifacts = own->artifacts ? input_path(dir, own->artifacts) : NULL;
    target->max_len = own->max_len;
    strv_extend(&target->seeds, &own->seeds);
    strv_extend(&target->replayer, &own->replayer);
    strv_extend(&target->engine_args, &own->engine_args);
    if (own->engine_path)
        str_replace(&target->engine_path, xstrdup(own->engine_path));
}

static void apply_container(Target *target, const TargetConfig *own) {
    const char *native_key = own->directory           ? "directory"
                             : own->max_len != ABSENT ? "max-len"
                             : own->replayer.count    ? "replayer"
                             : own->engine_args.count ? "engine-args"
                             : own->engine_path       ? "engine-path"
                                                      : NULL;

    target->container.artifacts = own->artifacts ? path_join("/", own->artifacts) : NULL;
    if (own->artifacts && own->artifacts[0] != '/')
        target_set_problem(target, "%s: artifacts cannot be '%s' in a container; write an absolute path",
                           own->origin, own->artifacts);
    if (own->corpus || own->seeds.count > 0)
        target_set_problem(target, "%s: the container '%s' keeps its corpus in its own volumes; remove %s",
                           own->origin, own->name, own->corpus ? "corpus:" : "seeds:");
    if (!streq(target->engine, "libfuzzer"))
        target_set_problem(target,
                           "%s: only libFuzzer runs in a container; give '%s' a command, or remove engine:",
                           own->origin, own->name);
    if (native_key)
        target_set_problem(target, "%s: '%s' is a container, which takes no %s:; remove it", own->origin,
                           own->name, native_key);
}

Target target_new(const Config *config, const TargetConfig *own, const char *name, const char *source,
                  const char *origin, RunnerKind runner) {
    Target target = {
        .name = xstrdup(name),
        .source = source,
        .origin = xstrdup(origin),
        .engine = xstrdup("libfuzzer"),
        .runner = runner,
        .settings = settings_defaults(),
        .max_len = ABSENT,
        .engine_path = xstrdup(config->engine_path),
    };
    settings_overlay(&target.settings, &config->defaults);
    if (!own)
        return target;

    settings_overlay(&target.settings, &own->settings);
    if (own->engine)
        str_replace(&target.engine, xstrdup(own->engine));
    if (runner == RUNNER_NATIVE)
        apply_native(&target, config, own);
    else
        apply_container(&target, own);
    return target;
}

void target_put_variable(Target *target, const TargetConfig *own, const char *assignment) {
    AUTO_FREE char *name = xstrndup(assignment, strcspn(assignment, "="));
    if (!own || !env_get(&own->settings.env, name))
        env_put(&target->settings.env, assignment);
}

void target_set_problem(Target *target, const char *format, ...) {
    if (target->problem)
        return;
    va_list ap;
    va_start(ap, format);
    target->problem = xvasprintf(format, ap);
    va_end(ap);
}

const char *target_chosen_modules(const Config *config, const Target *target) {
    const char *variable = dialect_get(config_dialect(config, target->name), DIALECT_VARIABLE);
    const char *chosen = env_get(&target->settings.env, variable);
    return chosen && chosen[strspn(chosen, ", \t")] != '\0' ? chosen : NULL;
}

void target_done(Target *target) {
    free(target->name);
    free(target->origin);
    free(target->problem);
    free(target->engine);
    strv_done(&target->command);
    settings_done(&target->settings);
    free(target->directory);
    free(target->corpus);
    free(target->mirror);
    strv_done(&target->seeds);
    free(target->engine_path);
    strv_done(&target->engine_args);
    strv_done(&target->replayer);
    free(target->artifacts);
    free(target->go.package);
    free(target->go.function);
    free(target->go.tags);
    container_done(&target->container);
    *target = (Target){ 0 };
}

void target_list_done(TargetList *list) {
    for (size_t i = 0; i < list->count; i++)
        target_done(&list->items[i]);
    free(list->items);
    strv_done(&list->warnings);
    *list = (TargetList){ 0 };
}
