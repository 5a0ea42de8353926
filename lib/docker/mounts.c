#include "docker/mounts.h"

#include <inttypes.h>
#include <limits.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "docker/docker.h"

#define SEEN_DIRECTORY "/.fuzzpipe/probe"

/* What the daemon calls one of our paths, after host-path:. */
static char *mounts_host_path(const Container *container, const char *path) {
    const Strv *pairs = &container->host_paths;
    const char *rest = NULL, *host = NULL;

    for (size_t i = 0; i + 1 < pairs->count; i += 2) {
        const char *below = path_below(path, pairs->items[i]);
        if (below && (!rest || strlen(below) < strlen(rest))) {
            rest = below;
            host = pairs->items[i + 1];
        }
    }
    return host ? path_join(host, rest) : xstrdup(path);
}

/* The value of --mount is a line of CSV. */
static void add_field(Buffer *option, const char *key, const char *value) {
    buffer_printf(option, ",\"%s=", key);
    for (; *value; value++)
        buffer_append(option, *value == '"' ? "\"\"" : value, *value == '"' ? 2 : 1);
    buffer_puts(option, "\"");
}

static void add_option(Strv *argv, const char *type, const char *source, const char *target, bool read_only) {
    Buffer option = { 0 };
    buffer_printf(&option, "--mount=type=%s%s", type, read_only ? ",readonly" : "");
    if (source)
        add_field(&option, "source", source);
    add_field(&option, "target", target);
    strv_take(argv, buffer_take(&option));
}

void mounts_add_bind(Strv *argv, const Container *container, const char *path, const char *target,
                     bool read_only) {
    AUTO_FREE char *source = mounts_host_path(container, path);
    add_option(argv, "bind", source, target, read_only);
}

void mounts_add(Strv *argv, const Container *container, const Mount *mount, const char *target) {
    if (mount->type != MOUNT_BIND)
        add_option(argv, mount->type == MOUNT_VOLUME ? "volume" : "tmpfs", mount->source, target,
                   mount->read_only);
    else if (access(mount->source, F_OK) == 0 ? mount->relabel : mount->create) {
        /* Only this older form has Docker make a missing source, or label one, as Compose does. The label is
         * always the shared one, since a campaign and its replays are several containers. */
        static const char *const suffixes[2][2] = { { "", ":z" }, { ":ro", ":ro,z" } };
        AUTO_FREE char *source = mounts_host_path(container, mount->source);
        strv_addf(argv, "--volume=%s:%s%s", source, target, suffixes[mount->read_only][mount->relabel]);
    } else
        mounts_add_bind(argv, container, mount->source, target, mount->read_only);
}

const Mount *mounts_find(const Container *container, const char *path) {
    const Mount *best = NULL;
    for (const Mount *mount = container->mounts; mount < container->mounts + container->mount_count; mount++)
        if (path_below(path, mount->target) && (!best || strlen(mount->target) > strlen(best->target)))
            best = mount;
    return best;
}

bool mounts_source_is_missing(const Error *error) {
    return strstr(error->message, "does not exist") ||
           (strstr(error->message, "statfs ") && strstr(error->message, "no such file or directory"));
}

int mounts_create_idle(const Config *config, const Target *target, const char *owner, const char *directory,
                       const char *inside, bool read_only, Error *error) {
    CLEANUP(strv_done) Strv argv =
        docker_argv(config, "create", "--pull=never", "--network=none", "--entrypoint=/.never-started");

    docker_add_identity(&argv, config, target->name, owner);
    mounts_add_bind(&argv, &target->container, directory, inside, read_only);
    strv_add_all(&argv, "--", target->container.image);
    return docker_probe(config, &argv, NULL, error);
}

/* What a tar archive of path must hold: its contents, or where it leads if it is a link. */
static void read_as_archived(const char *path, Buffer *out) {
    char link[PATH_MAX];
    const ssize_t size = readlink(path, link, sizeof link);
    if (size > 0)
        buffer_append(out, link, (size_t) size);
    else
        (void) file_read(path, MIB, out);
}

/* -ENXIO if the daemon has no such file, or another. We mount its directory, since Podman cannot copy a
 * mounted file out of a container that has not started. */
static int daemon_sees(const Config *config, const Target *target, const char *owner, const char *path,
                       Error *error) {
    AUTO_FREE char *name = docker_container_name(config, target->name, owner),
                   *directory = path_dirname(path);
    AUTO_FREE char *inside = xasprintf("%s:" SEEN_DIRECTORY "/%s", name, path_basename(path));
    CLEANUP(strv_done) Strv copy = docker_argv(config, "cp", inside, "-");
    CLEANUP(buffer_done) Buffer ours = { 0 }, theirs = { 0 };
    Error ignored;

    int r = mounts_create_idle(config, target, owner, directory, SEEN_DIRECTORY, true, error);
    if (r == -EINVAL && mounts_source_is_missing(error))
        return -ENXIO;
    if (r == 0) {
        r = docker_probe(config, &copy, &theirs, error);
        r = r == -EINVAL || r == -ENOENT ? -ENXIO : r;
    }
    (void) docker_remove(config, name, &ignored);
    if (r < 0)
        return r;

    read_as_archived(path, &ours);
    return memmem(buffer_text(&theirs), theirs.size, buffer_text(&ours), ours.size) ? 0 : -ENXIO;
}

static int verify_one(const Config *config, const Target *target, const char *owner, const char *file,
                      const char *directory, Error *error) {
    AUTO_FREE char *host = mounts_host_path(&target->container, directory);
    const int r = daemon_sees(config, target, owner, file, error);
    if (r != -ENXIO)
        return r;
    return error_set(
        error, r,
        "the Docker daemon does not find our %s at %s; under the source in %s, say what the daemon's host "
        "calls it: host-path: {%s: /path/on/the/host}",
        directory, host, config->path, directory);
}

int mounts_verify_project(const Config *config, const Target *target, const char *owner, Error *error) {
    const Container *container = &target->container;
    AUTO_FREE char *project = path_dirname(container->compose_file);

    for (size_t i = 0; i < container->mount_count; i++)
        if (container->mounts[i].type == MOUNT_BIND && path_below(container->mounts[i].source, project))
            return verify_one(config, target, owner, container->compose_file, project, error);
    return 0;
}

int mounts_verify_state(const Config *config, const Target *target, const char *owner, const char *directory,
                        Error *error) {
    AUTO_FREE char *token = path_join(directory, "probe");
    AUTO_FREE char *unique = xasprintf("%d %" PRId64 "\n", getpid(), time_now());

    int r = file_replace(token, unique, strlen(unique), 0644);
    if (r < 0)
        return error_set(error, r == -ENOSPC ? -EAGAIN : r, "cannot write %s: %s", token, strerror(-r));
    r = verify_one(config, target, owner, token, config->state, error);
    (void) unlink(token);
    return r;
}
