/* Whether Docker will serve us and sees our files where we do, and whether a container will run for long. */
#include <inttypes.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "doctor.h"
#include "runner/runner.h"

/* Even a slow target does so many runs within minutes. */
enum {
    RUNS_TOO_FEW = 100000
};

static bool needs_daemon(const Target *target) {
    return runner_of(target)->list_containers != NULL;
}

/* The runner whose daemon is to be asked. If none can be, reports the check as skipped and returns NULL. */
static const Runner *runner_to_ask(Doctor *doctor) {
    const Runner *runner = NULL;
    TARGETS_FOREACH (target, &doctor->targets)
        if (needs_daemon(target))
            runner = runner_of(target);
    if (!runner)
        report(doctor, HEALTH_SKIPPED, NULL, "no target is a container");
    else if (doctor->identity.kind == IDENTITY_UNREACHABLE)
        report(doctor, HEALTH_SKIPPED, NULL, "only root can try that as the user " IDENTITY_SYSTEM);
    return doctor->said.count == 0 ? runner : NULL;
}

void check_docker(Doctor *doctor) {
    CLEANUP(strv_done) Strv containers = { 0 }, unbuilt = { 0 };
    Error error;

    const Runner *runner = runner_to_ask(doctor);
    if (!runner)
        return;
    if (runner->list_containers(&doctor->config, &containers, &error) < 0) {
        report_error(doctor, HEALTH_FAILED, error.message);
        return;
    }
    report(doctor, HEALTH_OK, NULL, "the daemon answers the user %s", doctor->identity.name);
    TARGETS_FOREACH (target, &doctor->targets)
        if (needs_daemon(target) && target_is_unbuilt(&doctor->config, target))
            strv_add(&unbuilt, target->name);
    AUTO_FREE char *names = strv_join(&unbuilt, ", ");
    if (unbuilt.count > 0)
        report(doctor, HEALTH_WARNING, "start them with --build, or run: fuzzctl update --missing --all",
               "these have no image yet: %s", names);
}

/* The proof takes a file of its own in the state directory, or as near to that as exists. */
static void verify(Doctor *doctor, const Target *target) {
    AUTO_FREE char *nearest = directory_nearest(doctor->config.state);
    AUTO_FREE char *scratch = xasprintf("%s/.doctor-XXXXXX", nearest);
    AUTO_FREE char *owner = xasprintf("doctor-%d", getpid());
    Error error;

    if (!mkdtemp(scratch)) {
        report(doctor, HEALTH_SKIPPED, NULL, "cannot write in %s", nearest);
        return;
    }
    if (runner_of(target)->verify_paths(&doctor->config, target, owner, scratch, &error) < 0)
        report_error(doctor, HEALTH_FAILED, error.message);
    else
        report(doctor, HEALTH_OK, NULL, "the daemon finds the files of %s", target->container.compose_file);
    (void) directory_remove(scratch);
}

void check_host_paths(Doctor *doctor) {
    CLEANUP(strv_done) Strv verified = { 0 };

    if (!runner_to_ask(doctor))
        return;
    TARGETS_FOREACH (target, &doctor->targets) {
        AUTO_FREE char *image = NULL;
        Error error;
        if (!needs_daemon(target) || target->problem ||
            strv_contains(&verified, target->container.compose_file))
            continue;
        const int r = runner_of(target)->identify(&doctor->config, target, &image, &error);
        if (r == -ENOENT)
            continue;
        if (r < 0)
            break;
        strv_add(&verified, target->container.compose_file);
        verify(doctor, target);
    }
    if (doctor->said.count == 0)
        report(doctor, HEALTH_SKIPPED, NULL, "the proof needs the daemon, and one image that is built");
}

void check_run_limit(Doctor *doctor) {
    TARGETS_FOREACH (target, &doctor->targets) {
        const char *value = env_get(&target->settings.env, "LIBFUZZ_RUNS");
        int64_t runs;
        if (!needs_daemon(target) || !value || parse_integer(value, 0, INT64_MAX, &runs) < 0)
            continue;
        AUTO_FREE char *project = path_dirname(target->container.compose_file);
        AUTO_FREE char *cure = xasprintf("remove it from %s/.env, or from wherever else it is set", project);
        report(doctor, runs <= RUNS_TOO_FEW ? HEALTH_FAILED : HEALTH_WARNING, cure,
               "LIBFUZZ_RUNS=%" PRId64 " ends campaigns of %s after so many runs", runs, project);
    }
    if (doctor->said.count == 0)
        report(doctor, HEALTH_OK, NULL, "no container has a limit in LIBFUZZ_RUNS");
}
