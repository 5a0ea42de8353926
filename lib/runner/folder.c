#include "runner/folder.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/user.h"
#include "corpus/corpus.h"
#include "corpus/inputs.h"
#include "docker/docker.h"
#include "docker/image.h"
#include "docker/mounts.h"
#include "docker/podman.h"
#include "runner/runner.h"
#include "state/layout.h"

#define LISTED "/.fuzzpipe/listed"
/* The owner in the name of the container that changes the folder. */
#define AMEND_OWNER "corpus"

/* Adds the files of LISTED to the corpus $1, or removes them from it, as $2 says, some hundreds at a time.
 * The engine never sees half an input, since they are copied to a hidden directory first. */
static const char amend_script[] =
    "corpus=$1 action=$2\n"
    "add() { mkdir -p \"$corpus/.adding\"; cd " LISTED "; cp -- \"$@\" \"$corpus/.adding\"\n"
    "  cd \"$corpus/.adding\"; mv -- \"$@\" ..; }\n"
    "remove() { cd \"$corpus\"; rm -f -- \"$@\"; }\n"
    "set --\n"
    "for file in " LISTED "/*; do\n"
    "  [ $# -lt 400 ] || { $action \"$@\"; set --; }\n"
    "  set -- \"$@\" \"${file##*/}\"\n"
    "done\n"
    "$action \"$@\"; cd /; rm -rf \"$corpus/.adding\"";

/* set_up() names the corpus even if it then fails, so its result does not matter. */
static char *locate_native(const Target *target, const Engine *engine, const char *live) {
    CLEANUP(engine_setup_done) EngineSetup setup = { .purpose = PURPOSE_FUZZ };
    Error ignored;

    setup.corpus = xstrdup(target->corpus ?: live);
    (void) engine->set_up(&setup, target, &(Places){ "", "" }, &ignored);
    return TAKE(setup.corpus);
}

static int locate_in_container(Folder *folder, const Engine *engine, Error *error) {
    const Container *container = &folder->target->container;
    AUTO_JSON json_t *image = NULL;

    const int r = docker_inspect(folder->config, "image", container->image, &image, error);
    if (r == -ENOENT)
        return error_set(error, r, "its image %s does not exist; build it first", container->image);
    if (r < 0)
        return r;
    folder->inside = image_corpus(folder->target, engine, image);
    folder->volume = folder->inside ? mounts_find(container, folder->inside) : NULL;
    if (!folder->volume || folder->volume->type != MOUNT_BIND || folder->volume->read_only)
        return error_set(error, -EINVAL,
                         "its command names no corpus in a folder of this host; give the service a volume "
                         "such as ./corpus:%s",
                         folder->inside ?: "/corpus");
    folder->path = path_join(folder->volume->source, path_below(folder->inside, folder->volume->target));
    return 0;
}

int folder_locate(Folder *folder, const Config *config, const Target *target, Error *error) {
    const Engine *engine = engine_of(target);
    AUTO_FREE char *live = layout_corpus(config->state, target->name);

    if (target->problem)
        return error_set(error, -EINVAL, "%s", target->problem);
    if (!engine->can_merge)
        return error_set(error, -EOPNOTSUPP,
                         "its engine has no minimiser; give one to 'fuzz-corpus minimise --with'");
    folder->config = config;
    folder->target = target;
    if (!runner_of(target)->provides_corpus)
        return locate_in_container(folder, engine, error);
    folder->path = locate_native(target, engine, live);
    folder->is_ours = streq(folder->path, live);
    return 0;
}

/* Whether no link lies between the volume and the directory that we have opened. */
static bool is_in_place(const Folder *folder) {
    AUTO_FREE char *volume = realpath(folder->volume->source, NULL), *real = realpath(folder->handle, NULL);
    const char *below = volume && real ? path_below(real, volume) : NULL;
    return below && streq(below, path_below(folder->inside, folder->volume->target));
}

int folder_open_to_read(Folder *folder, Error *error) {
    folder->fd = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->fd < 0)
        return errno == ENOENT ? 0 : error_set(error, negative_errno(), "cannot read %s: %m", folder->path);
    str_replace(&folder->handle, xasprintf("/proc/self/fd/%d", folder->fd));
    if (folder->volume && !is_in_place(folder))
        return error_set(
            error, -ELOOP,
            "%s leads through a symbolic link, which the target could have made; make it a directory",
            folder->path);
    return 0;
}

int folder_open(Folder *folder, Error *error) {
    /* A killed caller may have left its container at work, which could remove an input that we count on. */
    AUTO_FREE char *name =
        folder->volume ? docker_container_name(folder->config, folder->target->name, AMEND_OWNER) : NULL;
    int r = name ? docker_remove(folder->config, name, error) : 0;
    /* The daemon is removing it already, so it has ended. */
    if (r == -EAGAIN && strstr(error->message, "already in progress"))
        r = 0;
    return r ?: folder_open_to_read(folder, error);
}

static int make_owned(const char *path, uid_t user, gid_t group) {
    if (access(path, F_OK) == 0)
        return 0;
    AUTO_FREE char *parent = path_dirname(path);
    const int r = streq(parent, path) ? 0 : make_owned(parent, user, group);
    if (r < 0)
        return r;
    if (mkdir(path, 0777) < 0)
        return errno == EEXIST ? 0 : negative_errno();
    return geteuid() == 0 && lchown(path, user, group) < 0 ? negative_errno() : 0;
}

int folder_make(Folder *folder, uid_t user, gid_t group, Error *error) {
    if (folder->fd >= 0 || folder->volume)
        return 0;
    const int r = make_owned(folder->path, user, group);
    return r < 0 ? error_set(error, r, "cannot make %s: %m", folder->path)
                 : folder_open_to_read(folder, error);
}

static int add_as_owner(const Corpus *corpus, const struct stat *st, const Buffer *contents, Error *error) {
    ACT_AS(((Owner){ st->st_uid, st->st_gid }));
    const int r = corpus_add(corpus, buffer_text(contents), contents->size, error);
    return MIN(r, 0);
}

static int add_here(const Folder *folder, const char *from, const Strv *names, Error *error) {
    const Corpus corpus = { .path = folder->handle, .fd = folder->fd, .except_fd = -1 };
    struct stat st;

    int r = fstat(folder->fd, &st) < 0 ? error_set(error, negative_errno(), "cannot examine it: %m") : 0;
    for (size_t i = 0; r == 0 && i < names->count; i++) {
        AUTO_FREE char *path = path_join(from, names->items[i]);
        CLEANUP(buffer_done) Buffer contents = { 0 };
        r = file_read(path, (size_t) INPUT_LIMITS.size, &contents)
                ?: add_as_owner(&corpus, &st, &contents, error);
    }
    return r < 0 ? error_set(error, r, "cannot add to %s: %m", folder->path) : 0;
}

static int remove_here(const Folder *folder, const Strv *names, Error *error) {
    STRV_FOREACH (name, names)
        if (unlinkat(folder->fd, name, 0) < 0 && errno != ENOENT)
            return error_set(error, negative_errno(), "cannot remove %s/%s: %m", folder->path, name);
    return 0;
}

/* Makes a directory of those names, for a container of any user. Without from, its files are empty. */
static int make_listing(const char *directory, const char *from, const Strv *names, Error *error) {
    (void) chmod(directory, 0775);
    STRV_FOREACH (name, names) {
        AUTO_FREE char *path = path_join(directory, name), *source = from ? path_join(from, name) : NULL;
        CLEANUP(buffer_done) Buffer contents = { 0 };
        AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);

        int r = fd < 0 || fchmod(fd, 0644) < 0 ? negative_errno() : 0;
        if (r == 0 && source)
            r = file_read(source, (size_t) INPUT_LIMITS.size, &contents)
                    ?: fd_write_all(fd, contents.data, contents.size);
        if (r < 0)
            return error_set(error, r, "cannot write %s: %m", path);
    }
    return 0;
}

static int amend_inside(const Folder *folder, const CorpusStore *store, const char *from, const Strv *names,
                        Error *error) {
    const Container *container = &folder->target->container;
    const char *action = from ? "add" : "remove";
    CLEANUP(strv_done) Strv argv =
        docker_argv(folder->config, "run", "--rm", "--pull=never", "--network=none", "--entrypoint=sh");
    AUTO_FREE char *name = docker_container_name(folder->config, folder->target->name, AMEND_OWNER);
    AUTO_FREE char *listed = NULL;

    int r = corpus_store_scratch(store, action, &listed, error) ?: make_listing(listed, from, names, error);
    if (r < 0)
        return r;
    strv_addf(&argv, "--name=%s", name);
    if (container->user)
        strv_addf(&argv, "--user=%s", container->user);
    mounts_add(&argv, container, folder->volume, folder->volume->target);
    mounts_add_bind(&argv, container, listed, LISTED, true);
    strv_add_all(&argv, "--", container->image, "-ec", amend_script, "sh", folder->inside, action);
    r = podman_call_making_sources(folder->config, folder->target, AMEND_OWNER, listed, &argv, error);
    return r < 0 ? error_set(error, r, "this user may not write in %s, and a container could not either: %s",
                             folder->path, error->message)
                 : 0;
}

static bool needs_container(const Folder *folder) {
    return folder->volume && (folder->fd < 0 || faccessat(folder->fd, ".", W_OK | X_OK, AT_EACCESS) < 0);
}

static int add(Folder *folder, const CorpusStore *store, const char *from, const Strv *names, Error *error) {
    int r = needs_container(folder) ? amend_inside(folder, store, from, names, error)
                                    : add_here(folder, from, names, error);
    if (r == 0 && folder->fd < 0)
        r = folder_open_to_read(folder, error);
    STRV_FOREACH (name, names)
        if (r == 0 && folder->volume &&
            (folder->fd < 0 || faccessat(folder->fd, name, F_OK, AT_SYMLINK_NOFOLLOW) < 0) &&
            needs_container(folder))
            return error_set(error, -ENXIO, "what a container has added is not in %s; see host-path: in %s",
                             folder->path, folder->config->path);
    return r;
}

int folder_amend(Folder *folder, const CorpusStore *store, const char *from, const Difference *difference,
                 Error *error) {
    const int r = difference->missing.count > 0 ? add(folder, store, from, &difference->missing, error) : 0;
    if (r < 0 || folder->fd < 0)
        return r;
    /* The engine does not sync its inputs either. */
    if (syncfs(folder->fd) < 0)
        return error_set(error, negative_errno(), "cannot sync %s: %m", folder->path);
    if (difference->surplus.count == 0)
        return 0;
    return needs_container(folder) ? amend_inside(folder, store, NULL, &difference->surplus, error)
                                   : remove_here(folder, &difference->surplus, error);
}

void folder_done(Folder *folder) {
    free(folder->path);
    free(folder->handle);
    free(folder->inside);
    closep(&folder->fd);
}
