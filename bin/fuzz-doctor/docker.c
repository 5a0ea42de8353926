/* Whether Docker will serve us and sees our files where we do, and whether a container will run for long. */
#include <inttypes.h>

#include "base/path.h"
#include "base/text.h"
#include "build/recipe.h"
#include "docker/podman.h"
#include "doctor.h"
#include "scratch-run.h"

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

/* The system's units may gain no privilege and write to no cgroup, and Podman itself needs both. */
static bool refuse_local_podman(Doctor *doctor) {
    if (doctor->config.scope != SCOPE_SYSTEM || !uses_units(doctor) || !podman_is_local(&doctor->config))
        return false;
    AUTO_FREE char *socket = podman_socket_cure(doctor->identity.name);
    AUTO_FREE char *cure =
        xasprintf("set 'docker: " PODMAN_COMMAND "' in %s, and open that socket to the group docker, "
                  "which is then as good as root. As root, run: %s",
                  doctor->config.path, socket);
    report(doctor, HEALTH_FAILED, cure,
           "Podman cannot run containers inside fuzzpipe's units, but its service can");
    return true;
}

/* Of the sources that have the default build command. */
static void check_compose(Doctor *doctor) {
    const Config *config = &doctor->config;

    for (const SourceConfig *source = config->sources; source < config->sources + config->source_count;
         source++) {
        CLEANUP(target_list_done) TargetList list = { 0 };
        const Target *tagged = NULL;
        Error ignored;

        if (!streq(source->kind, "compose") || source->build.count > 0 ||
            target_list_source(config, source, &list, &ignored) < 0)
            continue;
        TARGETS_FOREACH (target, &list)
            tagged = target->container.has_tags ? target : tagged;
        CLEANUP(strv_done) Strv build = tagged ? recipe_build(config, source) : (Strv){ 0 };
        if (tagged && recipe_uses_compose_1(source, &build))
            report(doctor, HEALTH_WARNING, RECIPE_COMPOSE_1_CURE,
                   "docker-compose is version 1, which cannot build %s", tagged->container.compose_file);
    }
}

void check_docker(Doctor *doctor) {
    CLEANUP(strv_done) Strv containers = { 0 }, unbuilt = { 0 };
    Error error;

    const Runner *runner = runner_to_ask(doctor);
    if (!runner || refuse_local_podman(doctor))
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
    check_compose(doctor);
}

/* The checks with which a campaign begins. */
static void verify(Doctor *doctor, const Target *target) {
    CLEANUP(scratch_run_done) Run run = { .output = -1 };
    Error error;

    if (!scratch_run_open(doctor, target, &run))
        return;
    const int r = runner_of(target)->check(&run, true, &error);
    if (r < 0)
        report_error(doctor, r == -ETIMEDOUT ? HEALTH_WARNING : HEALTH_FAILED, error.message);
    else
        report(doctor, HEALTH_OK, NULL,
               "the daemon finds the files of %s, and a container can save a finding",
               target->container.compose_file);
    STRV_FOREACH (warning, &run.warnings)
        report_error(doctor, HEALTH_WARNING, warning);
}

void check_host_paths(Doctor *doctor) {
    CLEANUP(strv_done) Strv verified = { 0 };

    if (!runner_to_ask(doctor))
        return;
    TARGETS_FOREACH (target, &doctor->targets) {
        AUTO_FREE char *image = NULL;
        Error error;
        if (!needs_daemon(target) || target->problem)
            continue;
        /* Each proof starts a container, so one does for the services of a project that have the same user.
         */
        AUTO_FREE char *kind =
            xasprintf("%s %s", target->container.user ?: "", target->container.compose_file);
        if (strv_contains(&verified, kind))
            continue;
        const int r = runner_of(target)->identify(&doctor->config, target, &image, &error);
        if (r == -ENOENT)
            continue;
        if (r < 0)
            break;
        strv_add(&verified, kind);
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
