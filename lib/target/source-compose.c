/* The source "compose": each service that fuzzes. */
#include "base/text.h"
#include "compose/role.h"
#include "compose/service.h"
#include "target/source.h"

static bool has_active_profile(const Project *project, const SourceConfig *source, const Node *profiles) {
    CLEANUP(strv_done) Strv active = { 0 };
    AUTO_FREE char *listed = xstrdup(env_get(&project->root->variables, "COMPOSE_PROFILES"));

    strv_extend(&active, &source->profiles);
    for (char *rest = listed; rest && source->profiles.count == 0;)
        strv_add(&active, strsep(&rest, ", "));
    NODE_FOREACH (entry, profiles)
        if (strv_contains(&active, entry->value->text) || strv_contains(&active, "*"))
            return true;
    return false;
}

static bool is_offered(Scan *scan, const SourceConfig *source, const Project *project,
                       const Service *service) {
    const Node *key = service->key, *profiles = node_get(service->node, "profiles");
    const bool named = strv_contains(&source->include, key->text) || config_target(scan->config, key->text);
    const Role role = service_role(service);

    if (role == ROLE_INFRASTRUCTURE) {
        scan_pass_over(scan, key->text, "%s:%u: the service is infrastructure; leave it to Compose",
                       key->file, key->line);
        return false;
    }
    if (role == ROLE_SERVER && !named) {
        scan_pass_over(
            scan, key->text,
            "%s:%u: the service publishes ports, as a server does; if it is a fuzzer, name it under targets:",
            key->file, key->line);
        return false;
    }
    return named || scan->any_profile || !profiles || profiles->count == 0 ||
           has_active_profile(project, source, profiles);
}

static int read_service(Project *project, const Service *service, const TargetConfig *own, Target *target,
                        Strv *warnings, Error *error) {
    CLEANUP(strv_done) Strv env = { 0 };
    const Node *profiles = node_get(service->node, "profiles");

    int r = service_read_container(project, service, &target->container, warnings, error);
    if (r == 0 && node_is_given(profiles))
        r = node_expect(profiles, NODE_LIST, "profiles", error);
    if (r == 0)
        r = service_read_words(service, "command", &target->command, warnings, error);
    if (r == 0)
        r = service_read_env(project, service, &env, warnings, error);
    STRV_FOREACH (assignment, &env)
        target_put_variable(target, own, assignment);
    return r;
}

/* Returns whether the service is a target. */
static bool add_service(Scan *scan, const SourceConfig *source, Project *project, const char *name) {
    CLEANUP(strv_done) Strv warnings = { 0 };
    Service service;
    Error error;

    const int r = resolve_service(project, name, &service, &warnings, &error);
    if (!service.node || !is_offered(scan, source, project, &service))
        return false;

    const TargetConfig *own = config_target(scan->config, name);
    AUTO_FREE char *origin = node_place(service.key);
    Target target = target_new(scan->config, own, name, "compose", origin, RUNNER_DOCKER);
    if (r < 0 || read_service(project, &service, own, &target, &warnings, &error) < 0)
        target_set_problem(&target, "%s", error.message);

    strv_extend(&target.container.host_paths, &source->host_paths);
    if (source->host_dir)
        strv_add_all(&target.container.host_paths, project->root->dir, source->host_dir);
    scan_warn(scan, &warnings);
    scan_add(scan, &target);
    return true;
}

int compose_source_read(Scan *scan, const SourceConfig *source, Error *error) {
    CLEANUP(project_done) Project project = { 0 };
    const int r = project_load(&project, source->path, environ, error);
    /* Any other error has its place in the project's own files. */
    if (r == -ENOENT && source->origin)
        return error_set(error, r, "%s: %s", source->origin, error->message);
    if (r < 0)
        return r;

    size_t found = 0;
    scan_warn(scan, &project.warnings);
    STRV_FOREACH (name, &project.services)
        if (scan_wants(scan, source, name))
            found += add_service(scan, source, &project, name);
    if (found == 0)
        strv_addf(&scan->list.warnings,
                  "%s gives no target; check its services and their profiles, "
                  "and the source's include: and exclude:",
                  project.root->path);
    return 0;
}
