/* Whether Docker will serve us, and sees our files where we do. */
#include "docker/docker.h"

#include "base/file.h"
#include "base/text.h"
#include "docker/mounts.h"
#include "doctor.h"
#include "runner/runner.h"

static bool is_container(const Target *target) {
    return target->runner == RUNNER_DOCKER && !target->problem;
}

/* Reports the check as skipped if not. */
static bool can_ask(Doctor *doctor) {
    bool any = false;
    TARGETS_FOREACH (target, &doctor->targets)
        any |= target->runner == RUNNER_DOCKER;
    if (!any)
        report(doctor, HEALTH_SKIPPED, NULL, "no target is a container");
    else if (doctor->identity.kind == IDENTITY_BEYOND)
        report(doctor, HEALTH_SKIPPED, NULL, "only root can try that as the user " IDENTITY_SYSTEM);
    return doctor->said.count == 0;
}

void check_docker(Doctor *doctor) {
    CLEANUP(strv_done) Strv containers = { 0 }, unbuilt = { 0 };
    Error error;

    if (!can_ask(doctor))
        return;
    if (docker_list(&doctor->config, &containers, &error) < 0) {
        report_error(doctor, HEALTH_FAILED, error.message);
        return;
    }
    report(doctor, HEALTH_OK, NULL, "the daemon answers the user %s", doctor->identity.name);
    TARGETS_FOREACH (target, &doctor->targets)
        if (is_container(target) && target_is_unbuilt(&doctor->config, target))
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
    if (mounts_verify(&doctor->config, target, owner, scratch, &error) < 0)
        report_error(doctor, HEALTH_FAILED, error.message);
    else
        report(doctor, HEALTH_OK, NULL, "the daemon finds the files of %s", target->container.compose_file);
    (void) directory_remove(scratch);
}

void check_host_paths(Doctor *doctor) {
    CLEANUP(strv_done) Strv verified = { 0 };

    if (!can_ask(doctor))
        return;
    TARGETS_FOREACH (target, &doctor->targets) {
        AUTO_FREE char *image = NULL;
        Error error;
        if (!is_container(target) || strv_contains(&verified, target->container.compose_file))
            continue;
        const int r = docker_runner.identify(&doctor->config, target, &image, &error);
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
