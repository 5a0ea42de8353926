/* The programs that native engines need around them. */
#include "base/path.h"
#include "base/text.h"
#include "doctor.h"
#include "process/child.h"
#include "runner/sandbox.h"

static Strv environment_of(const Target *target) {
    Strv env = { 0 };
    strv_add_array(&env, (const char *const *) environ);
    env_merge(&env, &target->settings.env);
    return env;
}

void check_sandbox(Doctor *doctor) {
    const Target *strictest = NULL;
    Error error;

    TARGETS_FOREACH (target, &doctor->targets)
        if (target_program(target) && target->settings.sandbox && (!strictest || !target->settings.network))
            strictest = target;
    if (!strictest)
        report(doctor, HEALTH_SKIPPED, NULL, "no native target is confined");
    else if (sandbox_probe(strictest, &error) == 0)
        report(doctor, HEALTH_OK, NULL, "bwrap can confine native targets");
    else /* 'fuzzctl run' goes on without. */
        report_error(doctor, uses_units(doctor) ? HEALTH_FAILED : HEALTH_WARNING, error.message);
}

void check_aflpp(Doctor *doctor) {
    VARIANTS_FOREACH (target, &doctor->targets) {
        if (!target_program(target) || !engine_of(target)->preflight)
            continue;
        CLEANUP(strv_done) Strv env = environment_of(target);
        AUTO_FREE char *program = NULL;
        Error error;
        if (engine_of(target)->preflight(target, &env, &program, &error) < 0)
            report_error(doctor, HEALTH_FAILED, error.message);
        else
            report(doctor, HEALTH_OK, NULL, "%s is recent, and core_pattern is not in its way", program);
    }
    if (doctor->said.count == 0)
        report(doctor, HEALTH_SKIPPED, NULL, "no target uses AFL++, which alone minds core_pattern");
}

/* Where a sanitizer looks, in its order. */
static char *symboliser_of(const Target *target) {
    CLEANUP(strv_done) Strv env = environment_of(target);
    AUTO_FREE char *dir = path_dirname(target->command.items[0]);
    AUTO_FREE char *beside = path_join(dir, "llvm-symbolizer");
    const char *named = env_get(&env, "ASAN_SYMBOLIZER_PATH");
    if (named)
        return xstrdup(named);
    return xstrdup(access(beside, X_OK) == 0 ? beside : "llvm-symbolizer");
}

void check_symboliser(Doctor *doctor) {
    CLEANUP(strv_done) Strv tried = { 0 };

    VARIANTS_FOREACH (target, &doctor->targets) {
        AUTO_FREE char *program = target_program(target) ? symboliser_of(target) : NULL;
        CLEANUP(strv_done) Strv argv = { 0 };
        if (!program || strv_contains(&tried, program))
            continue;
        strv_add(&tried, program);
        strv_add_all(&argv, program, "--version");
        if (child_capture(&argv, MINUTE, NULL, NULL) == 0)
            report(doctor, HEALTH_OK, NULL, "%s runs", program);
        else
            report(doctor, HEALTH_WARNING, "install llvm, or name one in ASAN_SYMBOLIZER_PATH under env:",
                   "%s does not run, so reports may name no function, and one bug may count as several",
                   program);
    }
    if (doctor->said.count == 0)
        report(doctor, HEALTH_SKIPPED, NULL, "no target is native, and an image brings its own");
}
