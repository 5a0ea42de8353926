#include "builder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/signals.h"
#include "base/text.h"
#include "budget/building.h"
#include "build/recipe.h"
#include "cli/cli.h"
#include "compose.h"
#include "db/bug.h"
#include "digest/digest.h"
#include "docker/docker.h"
#include "runner/runner.h"

#define LOG_FILE "failed-build.log"

enum {
    LOOK_INTERVAL_MSEC = 200,
    COMPLAINT_SIZE_MAX = 300,
};

/* One build. */
typedef struct Step {
    Builder *builder;
    char *folder; /* on the shelf */
    char *label;
    char *output; /* $OUT, or NULL */
    Strv wanted;  /* the targets whose builds are kept */
    Buffer log;
    Error *error;
} Step;

static void step_done(Step *step) {
    free(step->folder);
    free(step->label);
    free(step->output);
    strv_done(&step->wanted);
    buffer_done(&step->log);
}

static void add_digests(Buffer *text, const Strv *files) {
    STRV_FOREACH (file, files) {
        char sha256[SHA256_HEX_SIZE + 1] = "";
        (void) digest_file(file, sha256);
        buffer_printf(text, "%s %s\n", file, sha256);
    }
}

void builder_prepare(Builder *builder) {
    const Scratch *scratch = builder->scratch;
    CLEANUP(buffer_done) Buffer text = { 0 };
    char sha1[SHA1_HEX_SIZE + 1];

    strv_done(&builder->recipe);
    builder->recipe = recipe_build(builder->config, scratch->origin->source);
    AUTO_FREE char *command = strv_join(&builder->recipe, "\n");
    buffer_printf(&text, "%s\n%s\n%s\n", scratch->origin->source->path, scratch->origin->folder, command);
    ACT_AS(scratch->repository->owner);
    add_digests(&text, &scratch->carried.named);
    add_digests(&text, &scratch->carried.listed);
    if (scratch->carried.takes_loose)
        add_digests(&text, &scratch->carried.loose);
    digest_sha1(text.data, text.size, sha1);
    memcpy(builder->key, sha1, sizeof builder->key - 1);
}

void builder_done(Builder *builder) {
    strv_done(&builder->recipe);
}

char *builder_log_path(const Builder *builder) {
    return shelf_path(builder->shelf, LOG_FILE);
}

static char *folder_of(const Builder *builder, const Point *point) {
    AUTO_FREE char *name = point_name(point);
    return xasprintf("%s-%s", builder->key, name);
}

static bool image_exists(const Builder *builder, const char *image) {
    AUTO_JSON json_t *found = NULL;
    Error ignored;
    return image && docker_inspect(builder->config, "image", image, &found, &ignored) == 0;
}

bool builder_find(const Builder *builder, const Point *point, Built *ret_built) {
    AUTO_FREE char *folder = folder_of(builder, point);

    if (!shelf_get(builder->shelf, folder, builder->target->name, ret_built))
        return false;
    /* Someone may have pruned it. */
    if (!ret_built || !ret_built->image || image_exists(builder, ret_built->image))
        return true;
    built_done(ret_built);
    return false;
}

static bool update_is_running(const Config *config) {
    AUTO_FREE char *builds = path_join(config->state, KEPT_BUILDS);
    AUTO_CLOSE int fd = open(builds, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) < 0;
}

/* We keep our cores from step to step, so that campaigns do not come and go. But an update goes first. */
static int await_cores(const Step *step) {
    const Builder *builder = step->builder;

    for (bool logged = false; update_is_running(builder->config); logged = true) {
        building_release(builder->config->state, &builder->claim->fd);
        if (!logged)
            log_info("%s: waiting for an update to end", step->label);
        if (signals_wait_stop(builder->claim->signals, LOOK_INTERVAL_MSEC))
            return error_set(step->error, -ECANCELED, "stopped by a signal");
    }
    return claim_await(builder->claim, builder->scratch->origin->source, step->label, step->error);
}

static void show_progress(void *context, const char *data, size_t size) {
    const Step *step = context;

    (void) data, (void) size;
    if (cli_is_terminal(STDERR_FILENO)) {
        AUTO_FREE char *last = workspace_last_line(&step->log),
                       *line = xasprintf("%s: %s", step->label, last);
        cli_progress(line);
    }
}

static Strv command_of(const Step *step) {
    const Builder *builder = step->builder;
    Strv command = recipe_expand(&builder->recipe, builder->target, NULL);

    for (size_t i = 0; i < command.count; i++)
        str_replace(&command.items[i], scratch_translate(builder->scratch, command.items[i]));
    CLEANUP(strv_done) Strv translated = command;
    const bool is_for_each = recipe_is_for_each_target(&builder->recipe);
    return recipe_expand(&translated, is_for_each ? builder->target : NULL, step->output);
}

/* A build ends with a line such as "make: Error 2". The compiler's first complaint says more. */
static char *complaint_in(const Step *step) {
    const char *text = buffer_text(&step->log), *at = strcasestr(text, "error:");
    AUTO_FREE char *mirror = scratch_path(step->builder->scratch, "");

    if (!at)
        return workspace_last_line(&step->log);
    while (at > text && at[-1] != '\n')
        at--;
    AUTO_FREE char *line = xstrndup(at, MIN(strcspn(at, "\r\n"), COMPLAINT_SIZE_MAX));
    return text_replace(line, mirror, "");
}

/* A failure of the build itself is -EIO or -ETIMEDOUT. */
static int run_command(Step *step, const Strv *guard, const Strv *command) {
    Builder *builder = step->builder;
    const Scratch *scratch = builder->scratch;
    AUTO_FREE char *directory = scratch_path(scratch, scratch->origin->folder);
    const Workspace workspace = {
        .directory = directory,
        .owner = &scratch->repository->owner,
        .signals = scratch->signals,
        .timeout = scratch->origin->source->build_timeout,
        .cores = claim_cores(builder->config, scratch->origin->source),
        .log = { &step->log, (size_t) builder->config->disk_log, true, show_progress, step },
    };
    CLEANUP(strv_done) Strv words = { 0 };
    Error ignored;

    strv_extend(&words, guard);
    strv_extend(&words, command);
    builder->count++;
    const mode_t mask = umask(022);
    const int r = workspace_run(&workspace, &words, step->error);
    (void) umask(mask);
    cli_progress(NULL);
    if (r != -EIO && r != -ETIMEDOUT)
        return r;

    AUTO_FREE char *last = complaint_in(step);
    (void) shelf_write(builder->shelf, LOG_FILE, step->log.data, step->log.size, &ignored);
    return error_set(step->error, r, "does not build%s: %s", r == -EIO ? "" : " within its build-timeout",
                     last);
}

static int put(const Step *step, const char *name, const Built *built, const Copier *copier,
               const Target *target) {
    return shelf_put(step->builder->shelf, step->folder, name, built, copier, target, step->error);
}

static int keep_programs(const Step *step, Built *ret_built, char **ret_directory) {
    const Builder *builder = step->builder;
    const Scratch *scratch = builder->scratch;
    SourceConfig ours = *scratch->origin->source;
    AUTO_FREE char *path = scratch_path(scratch, ours.path),
                   *folder = scratch_path(scratch, scratch->origin->folder);
    CLEANUP(target_list_done) TargetList list = { 0 };
    CLEANUP(strv_done) Strv copies = { 0 };
    const Copier copier = { folder, scratch->repository->owner, &copies, step->error };
    Error ignored;
    int r = 0;

    ours.path = path;
    ours.checkout = ours.checkout ? folder : NULL;
    (void) target_list_built(builder->config, &ours, step->output, &list, &ignored);
    LIST_FOREACH (target, &list) {
        if (r < 0 || target->command.count == 0 || access(target->command.items[0], F_OK) < 0 ||
            !strv_contains(&step->wanted, target->name))
            continue;
        r = put(step, target->name, &(Built){ .program = target->command.items[0] }, &copier, target);
        if (streq(target->name, builder->target->name)) {
            ret_built->program = xstrdup(target->command.items[0]);
            *ret_directory = scratch_translate(scratch, builder->target->directory);
        }
    }
    return r;
}

static int build_native(Step *step, Built *ret_built, char **ret_directory) {
    const Scratch *scratch = step->builder->scratch;
    int r = shelf_begin(step->builder->shelf, step->folder, &(Strv){ 0 }, step->error);

    if (r == 0 && recipe_needs_output(scratch->origin->source)) {
        ACT_AS(scratch->repository->owner);
        step->output = scratch_path(scratch, "/.out");
        (void) directory_make(step->output, 0755);
    }
    CLEANUP(strv_done) Strv command = command_of(step);
    r = r ?: run_command(step, &scratch->guard, &command);
    return r ?: keep_programs(step, ret_built, ret_directory);
}

static char *users_image_id(const Builder *builder) {
    char *id = NULL;
    Error ignored;
    (void) runner_of(builder->target)->digest(builder->config, builder->target, &id, &ignored);
    return id;
}

/* A script may give the image the user's name, whatever we tell Compose. Then no other commit may be built.
 */
static int undo_renaming(const Step *step, const char *id_before) {
    const Builder *builder = step->builder;
    AUTO_FREE char *id = users_image_id(builder);
    Error ignored;

    if (!id_before || streq_or_null(id, id_before))
        return 0;
    (void) runner_of(builder->target)->store->restore(builder->config, builder->target, id_before, &ignored);
    return error_set(step->error, -EPERM, "%s: build: " BUILDER_IMAGE_CURE,
                     builder->scratch->origin->source->origin);
}

static int build_images(Step *step, Built *ret_built) {
    const Builder *builder = step->builder;
    const char *name = builder->target->name;
    CLEANUP(private_build_done) PrivateBuild private = { 0 };
    CLEANUP(strv_done) Strv tags = { 0 }, usual = command_of(step);
    AUTO_FREE char *id_before = users_image_id(builder);

    int r = private_build_prepare(builder->config, builder->scratch, step->folder, &private, step->error);
    STRV_FOREACH (image, &private.images)
        strv_add(&tags, strchr(image, '=') + 1);
    r = shelf_begin(builder->shelf, step->folder, &tags, step->error) ?: r;
    if (r < 0 || !env_get(&private.images, name))
        return r;

    CLEANUP(strv_done) Strv command =
        private_build_command(&private, &usual, builder->scratch->origin->source->build.count == 0, name,
                              target_build_name(builder->target));
    r = run_command(step, &builder->scratch->guard, &command);
    if (!image_exists(builder, env_get(&private.images, name)))
        return undo_renaming(step, id_before) ?: r;
    STRV_FOREACH (other, &step->wanted) {
        CLEANUP(built_done) Built built = { .image = xstrdup(env_get(&private.images, other)) };
        if (r == 0 && image_exists(builder, built.image))
            r = put(step, other, &built, NULL, NULL);
    }
    if (r == 0)
        ret_built->image = xstrdup(env_get(&private.images, name));
    return r;
}

/* Those that have had bugs are likely to be bisected too. */
static Strv list_wanted(const Builder *builder) {
    CLEANUP(bug_count_list_done) BugCountList counts = { 0 };
    Strv names = { 0 };

    strv_add(&names, builder->target->name);
    (void) bug_count(builder->db, &counts);
    LIST_FOREACH (count, &counts)
        if (!strv_contains(&names, count->target))
            strv_add(&names, count->target);
    return names;
}

int builder_build(Builder *builder, const Point *point, Built *ret_built, char **ret_directory,
                  Error *error) {
    const char *name = builder->target->name;
    CLEANUP(step_done) Step step = { .builder = builder,
                                     .folder = folder_of(builder, point),
                                     .label = xasprintf("%s at %s", name,
                                                        format_revision(point->commit.name).text),
                                     .wanted = list_wanted(builder),
                                     .error = error };

    int r = await_cores(&step);
    if (r < 0)
        return r;
    if (cli_is_terminal(STDERR_FILENO))
        cli_progress(step.label);
    /* Our own umask lets the state directory's group write, and would shut out the user who is to run this.
     */
    const mode_t mask = umask(022);
    r = scratch_check_out(builder->scratch, point, error);
    (void) umask(mask);
    if (r == -EIO) {
        ret_built->failure = xasprintf("cannot be checked out: %s", error->message);
        return 0;
    }

    if (r == 0)
        r = runner_of(builder->target)->store ? build_images(&step, ret_built)
                                              : build_native(&step, ret_built, ret_directory);
    if (r < 0 && r != -EIO && r != -ETIMEDOUT)
        return r;
    if (r == 0 && (ret_built->program || ret_built->image))
        return 0;
    built_done(ret_built);
    ret_built->failure = r < 0 ? xstrdup(error->message) : xasprintf("has no target %s", name);
    return put(&step, name, ret_built, NULL, NULL);
}
