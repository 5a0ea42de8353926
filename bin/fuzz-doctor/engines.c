/* The programs that native engines need around them. */
#include "base/path.h"
#include "base/text.h"
#include "doctor.h"
#include "process/child.h"
#include "scratch-run.h"
#include "state/layout.h"

static Strv environment_of(const Target *target) {
    Strv env = { 0 };
    strv_add_array(&env, (const char *const *) environ);
    env_merge(&env, &target->settings.env);
    return env;
}

/* Has fuzz-probe write where the engine would: in its artifacts, and in /tmp. */
static int try_sandbox(const Run *run, Error *error) {
    AUTO_FREE char *artifacts = path_join(run->directory, CAMPAIGN_ARTIFACTS),
                   *proof = path_join(artifacts, "proof");
    CLEANUP(strv_done) Strv command = { 0 };

    strv_take(&command, process_sibling("fuzz-probe"));
    strv_add_all(&command, "--leave", proof, "/tmp");
    const int r = scratch_run_confined(run, &command, error);
    if (r > 0)
        return error_set(error, -EIO, "the sandbox of %s does not work: %s", run->target_name,
                         error->message);
    if (r == 0 && access(proof, F_OK) < 0)
        return error_set(error, -EIO, "what %s writes in its sandbox does not reach %s", run->target_name,
                         artifacts);
    return r;
}

void check_sandbox(Doctor *doctor) {
    bool any_works = false;
    char root[] = "/";

    TARGETS_FOREACH (target, &doctor->targets) {
        CLEANUP(scratch_run_done) Run run = { .output = -1 };
        Error error;

        /* One that is not built yet may lack its directory, and still needs a host that can confine it. */
        Target tried = *target;
        if (target->problem)
            tried.directory = root;
        if (!target_program(target) || !target->settings.sandbox || !scratch_run_open(doctor, &tried, &run))
            continue;
        const int r = try_sandbox(&run, &error);
        any_works |= r == 0;
        /* 'fuzzctl run' goes on without a sandbox, and a campaign waits for a slow host. */
        if (r < 0)
            report_error(doctor, uses_units(doctor) && r != -ETIMEDOUT ? HEALTH_FAILED : HEALTH_WARNING,
                         error.message);
        if (r == -ETIMEDOUT)
            break;
    }
    if (doctor->said.count == 0 && any_works)
        report(doctor, HEALTH_OK, NULL, "bwrap can confine native targets, and they can save a finding");
    else if (doctor->said.count == 0)
        report(doctor, HEALTH_SKIPPED, NULL, "no native target is confined");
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
