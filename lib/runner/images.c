#include "runner/images.h"

#include <inttypes.h>

#include "base/text.h"
#include "digest/digest.h"
#include "docker/docker.h"

int images_inspect(const Config *config, const Target *target, json_t **ret_image, Error *error) {
    const Container *container = &target->container;
    const int r = docker_inspect(config, "image", container->image, ret_image, error);
    if (r != -ENOENT)
        return r;
    AUTO_FREE char *file = text_shell_quote(container->compose_file);
    return error_set(
        error, r,
        "%s: the image %s does not exist; run 'fuzzctl update %s', or: docker compose -f %s build %s",
        target->origin, container->image, target->name, file, container->service);
}

int images_identify(const Config *config, const Target *target, char **ret_stamp, Error *error) {
    AUTO_JSON json_t *image = NULL;
    const int r = images_inspect(config, target, &image, error);
    if (r == 0)
        *ret_stamp = docker_image_id(image);
    return docker_timeout_as_again(r);
}

bool images_is_unbuilt(const Config *config, const Target *target) {
    AUTO_JSON json_t *image = NULL;
    Error ignored;
    return !target->problem && images_inspect(config, target, &image, &ignored) == -ENOENT;
}

bool images_use_build(Target *target, const KeptBuild *build) {
    if (build->program)
        return false;
    str_replace(&target->container.image, xstrdup(build->digest));
    return true;
}

/* A tag of ours keeps an image from being pruned. Each state directory has its own. */
static char *image_tag(const Config *config, const char *target, int64_t number) {
    AUTO_FREE char *name = docker_container_name(config, target, "build");
    char sha1[SHA1_HEX_SIZE + 1];

    digest_sha1(name, strlen(name), sha1);
    return xasprintf("fuzzpipe-%.12s:%.100s.%" PRId64, sha1, target, number);
}

static int tag_image(const Config *config, const char *digest, const char *tag, Error *error) {
    CLEANUP(strv_done) Strv argv = docker_argv(config, "tag", "--", digest, tag);
    return docker_call(config, &argv, NULL, error);
}

static int pin(const Config *config, const char *target, int64_t number, const char *digest, Error *error) {
    AUTO_FREE char *tag = image_tag(config, target, number);
    return tag_image(config, digest, tag, error);
}

static int unpin(const Config *config, const char *target, int64_t number, Error *error) {
    AUTO_FREE char *tag = image_tag(config, target, number);
    CLEANUP(strv_done) Strv argv = docker_argv(config, "rmi", tag);
    const int r = docker_call(config, &argv, NULL, error);
    return r == -ENOENT ? 0 : r;
}

static int restore(const Config *config, const Target *target, const char *digest, Error *error) {
    return tag_image(config, digest, target->container.image, error);
}

int images_adopt_from_compose_1(const Config *config, const Target *target, Error *error) {
    const char *built_as = target->container.compose_1_image;
    return built_as ? tag_image(config, built_as, target->container.image, error) : 0;
}

const BuildStore images_store = { .pin = pin, .unpin = unpin, .restore = restore };
