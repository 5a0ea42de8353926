#include "docker/podman.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "docker/docker.h"
#include "docker/mounts.h"

#define SEEN_PARENT "/.fuzzpipe/parent"

char *podman_socket_cure(const char *user) {
    return xasprintf("groupadd -fr docker && usermod -aG docker %s && "
                     "printf '[Socket]\\nSocketGroup=docker\\nExecStartPost=chmod 711 /run/podman\\n' | "
                     "install -Dm 644 /dev/stdin /etc/systemd/system/podman.socket.d/group.conf && "
                     "systemctl daemon-reload && systemctl stop podman.service podman.socket && "
                     "systemctl enable --now podman.socket",
                     user);
}

bool podman_is_local(const Config *config) {
    CLEANUP(strv_done) Strv argv = docker_argv(config, "info", "--format={{.Host.ServiceIsRemote}}");
    CLEANUP(buffer_done) Buffer out = { 0 };
    Error ignored;

    const int r = docker_call(config, &argv, &out, &ignored);
    /* For a user without a range of ids or a fit home, a local one cannot even say so. */
    if (r == -EINVAL)
        return config->docker.count == 1 && streq(path_basename(config->docker.items[0]), "podman");
    return r == 0 && streq(buffer_text(&out), "false\n");
}

/* Makes the directories of the relative path below in tree, with the mode that Docker gives them. */
static int make_tree(const char *tree, const char *below, Error *error) {
    AUTO_FREE char *path = path_join(tree, below);
    const mode_t mask = umask(022);
    const int r = directory_remove(tree) ?: directory_make(path, 0755);
    (void) umask(mask);
    return r < 0 ? error_set(error, r, "cannot make %s: %m", path) : 0;
}

/* The project is seldom ours to write in. So we copy empty directories into a container that has the nearest
 * parent mounted, and that is never started. */
static int make_source(const Config *config, const Target *target, const char *owner, const char *scratch,
                       const char *source, Error *error) {
    AUTO_FREE char *parent = directory_nearest(source), *tree = path_join(scratch, "missing-source");
    const char *below = path_below(source, parent);
    AUTO_FREE char *first = xasprintf("%s/%.*s", tree, (int) strcspn(below, "/"), below);
    AUTO_FREE char *name = docker_container_name(config, target->name, owner);
    AUTO_FREE char *inside = xasprintf("%s:" SEEN_PARENT "/", name);
    CLEANUP(strv_done) Strv copy = docker_argv(config, "cp", first, inside);
    Error ignored;

    const int r = make_tree(tree, below, error)
                      ?: mounts_create_idle(config, target, owner, parent, SEEN_PARENT, false, error)
                      ?: docker_call(config, &copy, NULL, error);
    (void) docker_remove(config, name, &ignored);
    (void) directory_remove(tree);
    return docker_timeout_as_again(r);
}

int podman_call_making_sources(const Config *config, const Target *target, const char *owner,
                               const char *scratch, const Strv *argv, Error *error) {
    const Container *container = &target->container;

    int r = docker_call(config, argv, NULL, error);
    if (r != -EINVAL || !mounts_source_is_missing(error))
        return r;
    for (const Mount *mount = container->mounts; mount < container->mounts + container->mount_count;
         mount++) {
        if (mount->type != MOUNT_BIND || !mount->create || access(mount->source, F_OK) == 0 ||
            errno != ENOENT)
            continue;
        r = make_source(config, target, owner, scratch, mount->source, error);
        if (r < 0)
            return error_set(error, r, "cannot make %s: %s", mount->source, error->message);
    }
    return docker_call(config, argv, NULL, error);
}
