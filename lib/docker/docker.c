#include "docker/docker.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/text.h"
#include "base/user.h"
#include "digest/digest.h"
#include "docker/podman.h"
#include "process/child.h"
#include "process/status.h"

#define CALL_TIMEOUT (2 * MINUTE)

Strv docker_argv_array(const Config *config, const char *const *arguments) {
    Strv argv = { 0 };
    strv_extend(&argv, &config->docker);
    if (arguments[0] && (streq(arguments[0], "create") || streq(arguments[0], "run")))
        /* A container has the labels of its image. With this one, `docker compose up` would attach to it. */
        strv_add_all(&argv, *arguments++, "--label=com.docker.compose.project=");
    strv_add_array(&argv, arguments);
    return argv;
}

static bool mentions(const char *text, const char *const *phrases) {
    while (*phrases && !strcasestr(text, *phrases))
        phrases++;
    return *phrases != NULL;
}
#define MENTIONS(text, ...) mentions(text, (const char *const[]){ __VA_ARGS__, NULL })

/* The command's exit status is 1 for all of these, so only its words tell them apart. */
static int explain(const char *said, Error *error) {
    AUTO_FREE char *user = user_effective_name();

    /* Warnings come first, and a hint about --help last. */
    const char *line = strcasestr(said, "error response") ?: strstr(said, "Error");
    if (!line)
        line = said + strspn(said, "\n");
    const int size = (int) strcspn(line, "\n");

    if (MENTIONS(said, "connect to Podman")) {
        AUTO_FREE char *cure = podman_socket_cure(user);
        if (MENTIONS(said, "permission denied"))
            return error_set(
                error, -EACCES,
                "no access to Podman's socket; open it to the group docker, which is then as good "
                "as root. As root, run: %s",
                cure);
        return error_set(error, -EAGAIN, "Podman's service does not answer; start podman.socket (%.*s)", size,
                         line);
    }
    if (MENTIONS(said, "permission denied while trying to connect", "connect: permission denied"))
        return error_set(
            error, -EACCES,
            "no access to the Docker socket; run 'usermod -aG docker %s' (that group is as good as "
            "root); a login or a user's systemd that is older than that must start again",
            user);
    if (MENTIONS(said, "cannot connect to", "error during connect", "failed to connect", "connection reset",
                 "unexpected EOF", "already in progress"))
        return error_set(error, -EAGAIN, "the Docker daemon does not answer; start it (%.*s)", size, line);
    if (MENTIONS(said, "no space left"))
        return error_set(error, -EAGAIN, "docker: %.*s", size, line);
    const bool missing =
        MENTIONS(said, "no such image", "no such container", "no such object", "image not known");
    return error_set(error, missing ? -ENOENT : -EINVAL, "docker: %.*s", size, line);
}

int docker_probe(const Config *config, const Strv *argv, Buffer *out, Error *error) {
    CLEANUP(buffer_done) Buffer said = { 0 };
    const int status = child_capture(argv, CALL_TIMEOUT, out, &said);

    if (status == -ETIMEDOUT)
        return error_set(
            error, status,
            "the host was too slow to answer: %s did not end within %s; try again when it is less busy",
            argv->items[0], format_duration(CALL_TIMEOUT).text);
    if (status > EXIT_SIGNAL)
        return error_set(error, -EAGAIN, "%s was killed", argv->items[0]);
    if (status < 0)
        return error_set(error, -ENOEXEC, "cannot run %s: %s; install Docker, or set docker: in %s",
                         argv->items[0], strerror(-status), config->path);
    return status == 0 ? 0 : explain(buffer_text(&said), error);
}

int docker_timeout_as_again(int r) {
    return r == -ETIMEDOUT ? -EAGAIN : r;
}

int docker_call(const Config *config, const Strv *argv, Buffer *out, Error *error) {
    return docker_timeout_as_again(docker_probe(config, argv, out, error));
}

int docker_inspect(const Config *config, const char *kind, const char *name, json_t **ret_object,
                   Error *error) {
    CLEANUP(strv_done) Strv argv = docker_argv(config, kind, "inspect", "--", name);
    CLEANUP(buffer_done) Buffer out = { 0 };

    const int r = docker_probe(config, &argv, &out, error);
    if (r < 0)
        return r;
    AUTO_JSON json_t *all = json_loads(buffer_text(&out), 0, NULL);
    if (!json_is_object(json_array_get(all, 0)))
        return error_set(error, -EINVAL, "%s gave no description of the %s %s", argv.items[0], kind, name);
    *ret_object = json_incref(json_array_get(all, 0));
    return 0;
}

int docker_remove(const Config *config, const char *container, Error *error) {
    CLEANUP(strv_done) Strv argv = docker_argv(config, "rm", "--force", "--volumes", container);
    const int r = docker_probe(config, &argv, NULL, error);
    return r == -ENOENT ? 0 : r;
}

static char *state_key(const Config *config) {
    CLEANUP(buffer_done) Buffer text = { 0 };
    AUTO_FREE char *real = realpath(config->state, NULL);
    char digest[SHA1_HEX_SIZE + 1];

    (void) file_read("/etc/machine-id", KIB, &text);
    buffer_puts(&text, real ?: config->state);
    digest_sha1(text.data, text.size, digest);
    return xstrndup(digest, 8);
}

char *docker_container_name(const Config *config, const char *target, const char *owner) {
    AUTO_FREE char *key = state_key(config);
    return xasprintf("fuzzpipe-%s-%s-%s", target, owner, key);
}

void docker_add_identity(Strv *argv, const Config *config, const char *target, const char *owner) {
    AUTO_FREE char *name = docker_container_name(config, target, owner);
    AUTO_FREE char *key = state_key(config);
    strv_addf(argv, "--name=%s", name);
    strv_addf(argv, "--label=" DOCKER_LABEL_STATE "=%s", key);
    strv_addf(argv, "--label=" DOCKER_LABEL_CAMPAIGN "=%s", owner);
}

char *docker_image_id(const json_t *image) {
    const char *id = json_get_text(image, "Id") ?: "";
    /* Podman leaves out the name of the hash. */
    return xasprintf("%s%s", id[0] == '\0' || strchr(id, ':') ? "" : "sha256:", id);
}

bool docker_lacks_follow_link(int r, const Error *error) {
    return r == -EINVAL && strstr(error->message, "unknown flag: --follow-link");
}

/* Runs command on the state directory's containers that a further option of ps selects, if there are any. One
 * that has gone meanwhile is no error, and the others are dealt with all the same. */
static int call_on_ours(const Config *config, const char *selection, Strv *command, Buffer *out,
                        Error *error) {
    AUTO_FREE char *key = state_key(config);
    AUTO_FREE char *ours = xasprintf("--filter=label=" DOCKER_LABEL_STATE "=%s", key);
    CLEANUP(strv_done) Strv list = docker_argv(config, "ps", "--quiet", ours, selection);
    CLEANUP(buffer_done) Buffer ids = { 0 };

    int r = docker_call(config, &list, &ids, error);
    if (r < 0 || ids.size == 0)
        return r;
    for (char *rest = ids.data; rest && *rest;)
        strv_add(command, strsep(&rest, "\n"));
    r = docker_call(config, command, out, error);
    return r == -ENOENT ? 0 : r;
}

int docker_kill_instance(const Config *config, const char *instance, Error *error) {
    AUTO_FREE char *selection = xasprintf("--filter=label=" DOCKER_LABEL_INSTANCE "=%s", instance);
    CLEANUP(strv_done) Strv command = docker_argv(config, "kill", "--");
    return call_on_ours(config, selection, &command, NULL, error);
}

/* It takes two calls, since the ps of Podman 4.3 cannot print one label. */
int docker_list(const Config *config, Strv *pairs, Error *error) {
    const char *format = "--format={{.Id}} {{index .Config.Labels \"" DOCKER_LABEL_CAMPAIGN "\"}}";
    CLEANUP(strv_done) Strv inspect = docker_argv(config, "container", "inspect", format, "--");
    CLEANUP(buffer_done) Buffer out = { 0 };

    const int r = call_on_ours(config, "--all", &inspect, &out, error);
    for (char *rest = out.data; r == 0 && rest;) {
        char *line = strsep(&rest, "\n");
        const char *id = strsep(&line, " ");
        if (line)
            strv_add_all(pairs, id, line);
    }
    return r;
}
