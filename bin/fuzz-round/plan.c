/* plan: from a ref to one commit and its targets. */
#include "base/file.h"
#include "base/path.h"
#include "build.h"
#include "cli/output.h"
#include "directory.h"
#include "planned.h"
#include "round/ref.h"
#include "round/schema.h"
#include "target/matrix.h"
#include "verbs.h"

#define DEFAULT_DURATION (2 * HOUR)

static int discover(const Recipe *recipe, const char *ref, const char *directory, Commit *ret_commit,
                    Matrix *ret_matrix, Error *error) {
    AUTO_FREE char *checkout = path_join(directory, "planning");
    AUTO_FREE char *inside = path_join(checkout, recipe->directory);
    AUTO_FREE char *matrix = path_join(inside, recipe->matrix);

    int r = build_check_out(recipe, ref, checkout, recipe->engine_path, ret_commit, error);
    if (r == 0)
        r = build_run(recipe, checkout, &recipe->metadata, error);
    if (r == 0)
        r = matrix_read(matrix, ret_matrix, error);
    /* After a failure the checkout stays, since the error names a file or a command in it. */
    if (r == 0)
        (void) directory_remove(checkout);
    return r;
}

/* Reads the round file as the target's job will, so that a mistake shows before any job starts. */
static int add_target(const Options *options, const MatrixEntry *item, json_t *targets, Error *error) {
    CLEANUP(recipe_done) Recipe recipe = { 0 };

    const int r = recipe_read(options->file, item->target, &recipe, error);
    if (r < 0)
        return r;
    const int64_t given = options->duration != ABSENT ? options->duration : recipe.settings.duration;
    const int64_t duration = given != ABSENT ? given : DEFAULT_DURATION;

    json_t *entry = json_object();
    json_put_text(entry, "target", item->target);
    json_put_count(entry, "max_len", item->max_input_len);
    json_put_count_or_null(entry, "corpus_version", item->corpus_version);
    json_put_count(entry, "duration_seconds", (duration - 1) / SECOND + 1);
    (void) json_array_append_new(targets, entry);
    return 0;
}

static json_t *plan_new(const Options *options, const Recipe *recipe, const char *ref, const Commit *commit) {
    AUTO_FREE char *repository = repository_public(recipe->repository);
    json_t *plan = round_document_new();

    json_put_count(plan, "id", options->id != ABSENT ? options->id : time_now() / SECOND);
    json_put_text(plan, "project", recipe->project);
    json_put_text(plan, "repository", repository);
    json_put_text(plan, "ref", ref);
    json_put_text(plan, "commit", commit->name);
    json_put_time(plan, "committed_at", commit->time);
    json_put_text(plan, "url", options->url);
    (void) json_object_set_new(plan, "targets", json_array());
    return plan;
}

int plan_round(const Options *options, const char *directory, Strv *names) {
    CLEANUP(recipe_done) Recipe recipe = { 0 };
    CLEANUP(matrix_done) Matrix matrix = { 0 };
    Commit commit;
    Error error;

    if (recipe_read(options->file, NULL, &recipe, &error) < 0)
        return cli_fail(EXIT_CONFIG, "%s", error.message);
    AUTO_CLOSE int lock = directory_begin(directory, &error);
    const char *ref = options->ref ?: recipe.ref;
    int r = lock < 0 ? lock : discover(&recipe, ref, directory, &commit, &matrix, &error);
    if (r < 0)
        return round_fail(r, &error);

    AUTO_JSON json_t *plan = plan_new(options, &recipe, ref, &commit);
    for (size_t i = 0; r == 0 && i < matrix.count; i++)
        r = add_target(options, &matrix.items[i], json_object_get(plan, "targets"), &error);
    if (r < 0)
        return cli_fail(EXIT_CONFIG, "%s", error.message);
    if (round_plan_check(plan, &error) < 0)
        return cli_fail(EXIT_CONFIG, "%s gives no usable plan: %s", options->file, error.message);
    STRV_FOREACH (name, &recipe.named_targets)
        if (!round_plan_find(plan, name))
            log_warning("%s names the target '%s', which '%s' does not have", options->file, name, ref);
    if (!recipe_is_canonical(&recipe, ref))
        log_info("this round will publish no corpus, since the ref in %s is '%s'", options->file, recipe.ref);

    r = directory_set_plan(directory, plan, &error);
    if (r < 0)
        return round_fail(r, &error);
    for (size_t i = 0; names && i < matrix.count; i++)
        strv_add(names, matrix.items[i].target);
    return EXIT_SUCCESS;
}

int verb_plan(const Options *options) {
    AUTO_FREE char *directory = path_absolute(options->arguments[0]);
    CLEANUP(strv_done) Strv names = { 0 };

    const int status = plan_round(options, directory, &names);
    STRV_FOREACH (name, &names)
        output_line("%s", name);
    return status;
}
