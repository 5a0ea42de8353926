#include "compose.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "compose/service.h"
#include "digest/digest.h"
#include "shelf.h"

void private_build_done(PrivateBuild *build) {
    strv_done(&build->images);
    strv_done(&build->variables);
}

static ShortText short_digest(const char *text) {
    char sha1[SHA1_HEX_SIZE + 1];
    ShortText digest = { 0 };

    digest_sha1(text, strlen(text), sha1);
    memcpy(digest.text, sha1, 12);
    return digest;
}

/* Services that share an image share ours too. */
static void rename_images(Project *project, const char *repository, const char *label, PrivateBuild *build,
                          Buffer *overrides) {
    CLEANUP(strv_done) Strv warnings = { 0 };

    buffer_puts(overrides, "services:\n");
    STRV_FOREACH (name, &project->services) {
        CLEANUP(container_done) Container container = { 0 };
        Service service;
        Error ignored;

        if (resolve_service(project, name, &service, &warnings, &ignored) < 0)
            continue;
        (void) service_read_container(project, &service, &container, &warnings, &ignored);
        AUTO_FREE char *image = xasprintf("%s:%s-%s", repository, short_digest(label).text,
                                          short_digest(container.image ?: name).text);
        const bool has_tags = node_is_given(node_get(node_get(service.node, "build"), "tags"));
        env_set(&build->images, name, image);
        buffer_printf(overrides, "  \"%s\":\n    image: %s\n%s", name, image,
                      has_tags ? "    build:\n      tags: !reset []\n" : "");
    }
}

int private_build_prepare(const Config *config, const Scratch *scratch, const char *label,
                          PrivateBuild *build, Error *error) {
    AUTO_FREE char *path = scratch_path(scratch, scratch->origin->source->path);
    AUTO_FREE char *file = path_join(scratch->home, "images.yml");
    AUTO_FREE char *repository = xasprintf(SHELF_IMAGE_PREFIX "%s", short_digest(config->state).text);
    CLEANUP(project_done) Project project = { 0 };
    CLEANUP(buffer_done) Buffer overrides = { 0 };
    ACT_AS(scratch->repository->owner);

    int r = project_load(&project, path, environ, error);
    if (r < 0)
        return -EIO;
    rename_images(&project, repository, label, build, &overrides);
    r = file_replace(file, overrides.data, overrides.size, 0644);
    if (r < 0)
        return error_set(error, r, "cannot write %s: %m", file);

    AUTO_FREE char *files = strv_join(&project.files, ":");
    strv_addf(&build->variables, "COMPOSE_FILE=%s:%s", files, file);
    strv_add(&build->variables, "COMPOSE_PATH_SEPARATOR=:");
    strv_addf(&build->variables, "COMPOSE_PROJECT_NAME=%s", repository);
    return 0;
}

static char *with_our_tag(const char *word, const char *previous, const char *theirs, const char *ours) {
    static const char *const options[] = { "-t ", "--tag ", "--tag=" };
    AUTO_FREE char *text = xasprintf("%s ", word);

    if (streq(word, theirs) && (streq(previous, "-t") || streq(previous, "--tag")))
        return xstrdup(ours);
    for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
        AUTO_FREE char *old = xasprintf("%s%s ", options[i], theirs),
                       *new = xasprintf("%s%s ", options[i], ours);
        str_replace(&text, text_replace(text, old, new));
    }
    return xstrndup(text, strlen(text) - 1);
}

Strv private_build_command(const PrivateBuild *build, const Strv *command, bool is_default,
                           const char *service, const char *image) {
    const char *ours = env_get(&build->images, service);
    Strv words = { 0 };

    strv_extend(&words, &build->variables);
    strv_addf(&words, "FUZZPIPE_IMAGE=%s", ours);
    for (size_t i = 0; i < command->count; i++) {
        /* It ends with an option that names the project's file, "build" and the service. Given that option,
         * Compose would not read our variable. */
        const bool names_file = is_default && (i + 4 == command->count || i + 3 == command->count);
        if (!names_file)
            strv_take(&words,
                      with_our_tag(command->items[i], i > 0 ? command->items[i - 1] : "", image, ours));
    }
    return words;
}
