#include "docker/corpus.h"

#include <sys/stat.h>

#include "base/path.h"
#include "base/text.h"
#include "docker/docker.h"
#include "docker/mounts.h"

typedef struct Inspector {
    const Config *config;
    const Target *target;
    const char *owner;
    char *container; /* its name, once it has been created */
    Error *error;
} Inspector;

static void inspector_done(Inspector *inspector) {
    Error ignored;
    if (inspector->container)
        (void) docker_remove(inspector->config, inspector->container, &ignored);
    free(inspector->container);
}

static int create(Inspector *inspector) {
    const Container *container = &inspector->target->container;
    CLEANUP(strv_done) Strv argv = docker_argv(inspector->config, "create", "--pull=never", "--network=none",
                                               "--entrypoint=/.never-started");

    docker_add_identity(&argv, inspector->config, inspector->target->name, inspector->owner);
    for (const Mount *mount = container->mounts; mount < container->mounts + container->mount_count; mount++)
        if (mount->type == MOUNT_VOLUME)
            mounts_add(&argv, container, mount, mount->target);
    strv_add_all(&argv, "--", container->image);
    inspector->container =
        docker_container_name(inspector->config, inspector->target->name, inspector->owner);
    return docker_probe(inspector->config, &argv, NULL, inspector->error);
}

/* Whether the first file of a tar archive is a directory. */
static bool starts_with_directory(const Buffer *archive) {
    enum {
        BLOCK = 512,
        SIZE_AT = 124,
        TYPE_AT = 156
    };
    size_t at = 0;

    /* A header of this type, and its blocks, only add to the next. */
    if (archive->size >= BLOCK && archive->data[TYPE_AT] == 'x')
        at = BLOCK +
             (MIN(strtoul(archive->data + SIZE_AT, NULL, 8), archive->size) + BLOCK - 1) / BLOCK * BLOCK;
    return archive->size >= at + BLOCK && archive->data[at + TYPE_AT] == '5';
}

/* Docker copies PATH/. only if it is a directory, and so never sends us a large file. Podman would not mind,
 * so there the archive of PATH has to tell. */
static int daemon_finds_directory(Inspector *inspector, const char *path) {
    int r = inspector->container ? 0 : create(inspector);
    if (r < 0)
        return r;

    AUTO_FREE char *inside = xasprintf("%s:%s", inspector->container, path),
                   *within = xasprintf("%s/.", inside);
    CLEANUP(strv_done) Strv docker = docker_argv(inspector->config, "cp", "--follow-link", within, "-");
    CLEANUP(strv_done) Strv podman = docker_argv(inspector->config, "cp", inside, "-");
    CLEANUP(buffer_done) Buffer archive = { 0 };

    r = docker_probe(inspector->config, &docker, &archive, inspector->error);
    const bool is_podman = docker_lacks_follow_link(r, inspector->error);
    if (is_podman)
        r = docker_probe(inspector->config, &podman, &archive, inspector->error);
    if (r == -EAGAIN || r == -ETIMEDOUT)
        return r;
    return r == 0 && (is_podman ? starts_with_directory(&archive) : archive.size > 0);
}

static bool is_named_as_corpus(const char *word) {
    const char *name = path_basename(word);
    return endswith(word, "/") || streq(name, "corpus") || streq(name, "seeds") ||
           endswith(name, "_corpus") || endswith(name, "-corpus");
}

/* Returns 1, 0 or a negative errno. */
static int is_directory(Inspector *inspector, const char *word, const char *working_dir) {
    AUTO_FREE char *path = path_join(working_dir, word);
    const Mount *mount = mounts_find(&inspector->target->container, path);
    const bool is_bound = mount && mount->type == MOUNT_BIND;
    AUTO_FREE char *ours = is_bound ? path_join(mount->source, path_below(path, mount->target)) : NULL;
    struct stat st;

    if (ours && stat(ours, &st) == 0)
        return S_ISDIR(st.st_mode);
    if (is_named_as_corpus(word) || (mount && streq(mount->target, path)))
        return true;
    /* NAME=VALUE, as for env, is not worth a container. */
    return strchr(word, '=') ? false : daemon_finds_directory(inspector, path);
}

int corpus_mark_words(const CommandPlace *place, const Strv *words, bool *is_corpus, Error *error) {
    CLEANUP(inspector_done) Inspector inspector = { place->config, place->target, place->owner,
                                                    .error = error };

    for (size_t i = 0; i < words->count; i++) {
        const WordRole role = place->engine->word_role(words, i);
        const int r = role == WORD_UNKNOWN ? is_directory(&inspector, words->items[i], place->working_dir)
                                           : role == WORD_PATH;
        if (r < 0)
            return r;
        is_corpus[i] = r > 0;
    }
    return 0;
}
