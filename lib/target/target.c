#include "target/target.h"

#include "base/text.h"
#include "target/source.h"

static void apply_own(Target *target, const TargetConfig *own) {
    settings_overlay(&target->settings, &own->settings);
    if (own->engine)
        str_replace(&target->engine, xstrdup(own->engine));

    if (target->runner == RUNNER_NATIVE) {
        target->corpus = xstrdup(own->corpus);
        strv_extend(&target->seeds, &own->seeds);
        if (own->artifacts)
            target_set_problem(target, "%s: only a container takes artifacts:, and '%s' is none; remove it",
                               own->origin, own->name);
    } else {
        target->container.artifacts = xstrdup(own->artifacts);
        if (own->corpus || own->seeds.count > 0)
            target_set_problem(target,
                               "%s: the container '%s' keeps its corpus in its own volumes; remove %s",
                               own->origin, own->name, own->corpus ? "corpus:" : "seeds:");
    }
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
    };
    settings_overlay(&target.settings, &config->defaults);
    if (own)
        apply_own(&target, own);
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

void target_done(Target *target) {
    free(target->name);
    free(target->origin);
    free(target->problem);
    free(target->engine);
    strv_done(&target->command);
    settings_done(&target->settings);
    free(target->directory);
    free(target->corpus);
    strv_done(&target->seeds);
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
