#include "target/target.h"

#include <fcntl.h>

#include "base/input.h"
#include "base/text.h"
#include "differential/dialect.h"
#include "target/runners.h"
#include "target/source.h"

Target target_new(const Config *config, const TargetConfig *own, const char *name, const char *source,
                  const char *origin, RunnerKind runner) {
    Target target = {
        .name = xstrdup(name),
        .source = source,
        .origin = xstrdup(origin),
        .engine = ENGINE_LIBFUZZER,
        .runner = runner,
        .settings = settings_defaults(),
        .max_len = ABSENT,
        .engine_path = xstrdup(config->engine_path),
    };
    settings_overlay(&target.settings, &config->defaults);
    if (!own)
        return target;

    settings_overlay(&target.settings, &own->settings);
    if (own->has_engine)
        target.engine = own->engine;
    runner_traits(runner)->apply_keys(&target, config, own);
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

void target_require_readable(Target *target, const char *place, const char *what, const char *path) {
    Error error;
    if (faccessat(AT_FDCWD, path, R_OK, AT_EACCESS) == 0)
        return;
    input_error_format(&error, negative_errno(), path);
    target_set_problem(target, "%s: %s: %s", place, what, error.message);
}

void target_insert_flags(Target *target, const Strv *flags) {
    CLEANUP(strv_done) Strv former = target->command;

    target->command = (Strv){ 0 };
    strv_add(&target->command, former.items[0]);
    strv_extend(&target->command, flags);
    strv_add_array(&target->command, (const char *const *) former.items + 1);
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
    free(target->variant);
    for (size_t i = 0; i < target->other_count; i++)
        target_done(&target->others[i]);
    free(target->others);
    *target = (Target){ 0 };
}

const Target *target_list_named(const TargetList *list, const char *name) {
    for (size_t i = 0; i < list->count; i++)
        if (streq(list->items[i].name, name))
            return &list->items[i];
    return NULL;
}

void target_list_done(TargetList *list) {
    for (size_t i = 0; i < list->count; i++)
        target_done(&list->items[i]);
    free(list->items);
    strv_done(&list->warnings);
    *list = (TargetList){ 0 };
}
