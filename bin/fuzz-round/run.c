/* run: one job, from its checkout to its result. */
#include <inttypes.h>
#include <sys/file.h>

#include "base/file.h"
#include "base/input.h"
#include "base/path.h"
#include "base/target-name.h"
#include "base/text.h"
#include "build.h"
#include "directory.h"
#include "job.h"
#include "planned.h"
#include "process/spawn.h"
#include "round/document.h"
#include "round/schema.h"
#include "state/layout.h"
#include "subcommand.h"

/* The error for a campaign that the job's configuration does not let start. */
#define REFUSED (-EDOM)

static void job_done(RoundJob *job) {
    recipe_done(&job->recipe);
    config_done(&job->host);
    free(job->name);
    strv_done(&job->variants);
    strv_done(&job->failed_variants);
    free(job->root);
    free(job->work);
    free(job->inside);
    free(job->queue);
    free(job->config);
}

static int job_prepare(RoundJob *job, const Options *options, const char *directory, const json_t *plan) {
    const char *project = json_get_text(plan, "project");
    Error error;

    job->entry = round_plan_find(plan, job->target);
    if (!job->entry)
        return cli_usage("the plan in %s has no target '%s'", directory, job->target);
    if (recipe_read(options->file, job->target, &job->recipe, &error) < 0)
        return cli_fail(EXIT_CONFIG, "%s", error.message);
    if (!streq(job->recipe.project, project))
        return cli_fail(EXIT_CONFIG,
                        "%s is for the project %s, and the plan for %s; name its file with --file",
                        options->file, job->recipe.project, project);
    if (cli_config_load(&options->choice, &job->host) != EXIT_SUCCESS)
        return EXIT_CONFIG;
    if (path_below(directory, job->host.state))
        return cli_fail(EXIT_CONFIG,
                        "%s lies in the state directory, which targets cannot see; plan the round elsewhere",
                        directory);

    /* A round of another ref runs under another name. Otherwise a branch could mark the real target's bugs as
     * fixed, and set inputs of its corpus aside. */
    job->canonical = recipe_is_canonical(&job->recipe, json_get_text(plan, "ref"));
    job->name = job->canonical ? xstrdup(job->target) : xasprintf("%.122s.trial", job->target);
    job->root = path_absolute(options->corpus_root ?: job->host.state);
    job->work = xasprintf("%s/" DIRECTORY_WORK "/%s", directory, job->target);
    job->queue = path_join(job->work, "queue");
    job->config = path_join(job->work, "fuzzpipe.yaml");
    return EXIT_SUCCESS;
}

/* The lock's name starts with a dot, so it cannot be the name of a target's directory. */
static int lock_job(const RoundJob *job, Error *error) {
    AUTO_FREE char *parent = path_dirname(job->work);
    AUTO_FREE char *path = xasprintf("%s/.%s.lock", parent, job->target);

    const int r = directory_make(parent, 0777);
    if (r < 0)
        return error_set(error, r, "cannot make %s: %m", parent);
    const int fd = lock_take(path, LOCK_EX | LOCK_NB, error);
    return fd == -EAGAIN ? error_set(error, fd, "its job is already running; wait for that") : fd;
}

static int build(RoundJob *job, const json_t *plan, Error *error) {
    AUTO_FREE char *checkout = path_join(job->work, "checkout");
    Commit commit;

    job->inside = path_join(checkout, job->recipe.directory);
    const int r = directory_remove(job->work);
    if (r < 0)
        return error_set(error, r, "cannot remove %s: %m", job->work);
    return build_check_out(&job->recipe, json_get_text(plan, "commit"), checkout,
                           job->recipe.engine_path ?: job->host.engine_path, &commit, error)
               ?: build_variants(&job->recipe, checkout, job->target, &job->failed_variants, error);
}

static int seed(const RoundJob *job, Error *error) {
    AUTO_FREE char *aside = layout_aside(job->host.state, job->name);
    AUTO_FREE char *current = layout_published(job->root, job->target);
    CLEANUP(strv_done) Strv argv = { 0 }, seeds = { 0 };

    if (input_exists(current))
        strv_add(&seeds, current);
    STRV_FOREACH (pattern, &job->recipe.seeds) {
        AUTO_FREE char *name = target_name_expand(pattern, job->target);
        AUTO_FREE char *path = path_join(job->inside, name);
        if (input_exists(path))
            strv_add(&seeds, path);
        else
            log_warning("%s: going on without the seeds %s, which this commit lacks", job->target, name);
    }
    strv_take(&argv, process_sibling("fuzz-corpus"));
    strv_add_all(&argv, "seed", "--except", aside, job->queue);
    strv_extend(&argv, &seeds);
    return seeds.count > 0 ? subcommand_require(&(Subcommand){ .argv = &argv }, error) : 0;
}

/* A target that crashes too often to be fuzzed has a result all the same: its crash. */
static int fuzz(const RoundJob *job, json_t **ret_campaign, Error *error) {
    CLEANUP(strv_done) Strv argv = setup_sibling(job, "fuzzctl");
    CLEANUP(buffer_done) Buffer printed = { 0 };

    strv_add_all(&argv, "run", job->name, "--json");
    strv_addf(&argv, "--for=%" PRId64, json_get_count(job->entry, "duration_seconds"));
    if (job->recipe.settings.keep_going == ABSENT)
        strv_add(&argv, "--keep-going");
    const int status = subcommand_run(&(Subcommand){ .argv = &argv, .out = &printed }, error);
    if (status < 0)
        return status;

    AUTO_JSON json_t *campaign = json_loads(buffer_text(&printed), 0, NULL);
    const char *reason = json_get_text(campaign, "exit_reason"), *detail = json_get_text(campaign, "detail");
    if (!reason && status == EXIT_CONFIG)
        return error_set(error, REFUSED,
                         "each job writes its own fuzzpipe.yaml anew; correct %s or %s instead", job->file,
                         job->host.path);
    if (!reason)
        return error_set(error, -EINVAL, "fuzzctl has failed with status %d", status);
    if (streq(reason, "duration_reached") || streq(reason, "completed") ||
        (!streq(reason, "stopped") && json_get_count(campaign, "crash_count") > 0)) {
        *ret_campaign = TAKE(campaign);
        return 0;
    }
    const int r = error_set(error, -EIO, "campaign %" PRId64 " has ended with %s",
                            json_get_count(campaign, "id"), reason);
    return detail ? error_set(error, r, "%s: %s", error->message, detail) : r;
}

static int publish(const RoundJob *job, Error *error) {
    CLEANUP(strv_done) Strv minimise = setup_sibling(job, "fuzzctl"), copy = { 0 };
    CLEANUP(buffer_done) Buffer ignored = { 0 };
    AUTO_FREE char *current = layout_published(job->host.state, job->name);

    strv_add_all(&minimise, "corpus", "minimise", job->name);
    const int r = subcommand_require(&(Subcommand){ .argv = &minimise, .out = &ignored }, error);
    if (r < 0 || streq(job->root, job->host.state))
        return r;

    AUTO_FREE char *version = realpath(current, NULL);
    strv_take(&copy, process_sibling("fuzz-corpus"));
    strv_add_all(&copy, "publish", "--root", job->root, "--target", job->target, version ?: current);
    return subcommand_require(&(Subcommand){ .argv = &copy, .out = &ignored }, error);
}

/* The findings are worth having even if the corpus cannot be published. */
static int conclude(const RoundJob *job, const json_t *campaign, const json_t *first, json_t *result,
                    Error *error) {
    const int64_t started_at = json_get_time(campaign, "started_at");

    json_put_text(result, "target", job->target);
    json_put_time(result, "started_at",
                  started_at != ABSENT ? started_at : json_get_time(campaign, "created_at"));
    figures_put(job, campaign, first, result);
    int r = failures_put(job, json_get_count(campaign, "id"), result, error);
    if (r < 0)
        return r;
    json_put_count_or_null(result, "corpus_version", json_get_count(job->entry, "corpus_version"));

    r = job->canonical ? publish(job, error) : 0;
    if (r < 0 && r != -ECANCELED)
        log_warning("%s: the lasting corpus stays as it was: %s", job->target, error->message);
    (void) json_object_set_new(result, "corpus_published", json_boolean(job->canonical && r == 0));
    return r == -ECANCELED ? r : 0;
}

static int write_result(const char *directory, const json_t *plan, json_t *result, Error *error) {
    AUTO_FREE char *results = path_join(directory, DIRECTORY_RESULTS);
    AUTO_FREE char *path = xasprintf("%s/%s.json", results, json_get_text(result, "target"));
    AUTO_JSON json_t *document = round_document_new();

    (void) json_object_update_new(document, identity_copy(plan));
    (void) json_object_set(document, "result", result);
    const int r = directory_make(results, 0777);
    if (r < 0)
        return error_set(error, r, "cannot make %s: %m", results);
    return round_result_check(document, error) ?: document_write(path, ROUND_FILE_SIZE_MAX, document, error);
}

static int job_run(RoundJob *job, const char *directory, const json_t *plan, Error *error) {
    AUTO_JSON json_t *first = NULL, *campaign = NULL, *result = json_object();

    AUTO_CLOSE int lock = lock_job(job, error);
    int r = lock < 0 ? lock : build(job, plan, error);
    if (r == 0)
        r = seed(job, error);
    if (r == 0)
        r = setup_write(job, error) ?: setup_check_variants(job, error);
    if (r < 0)
        return r;
    first = figures_list_queue(job);
    r = fuzz(job, &campaign, error) ?: conclude(job, campaign, first, result, error);
    r = r ?: write_result(directory, plan, result, error);
    if (r < 0)
        return r;

    const int64_t executions = json_get_count(result, "executions");
    log_info("%s: executions: %s, crashes: %" PRId64 ", timeouts: %" PRId64, job->target,
             executions == ABSENT ? "unknown" : format_count(executions).text,
             json_get_count(result, "crashes"), json_get_count(result, "timeouts"));
    (void) directory_remove(job->work);
    return 0;
}

int verb_run(const Options *options) {
    AUTO_FREE char *directory = path_absolute(options->arguments[0]);
    CLEANUP(job_done) RoundJob job = { .target = options->arguments[1], .file = options->file };
    AUTO_JSON json_t *plan = NULL;
    Error error;

    AUTO_CLOSE int lock = directory_join(directory, &plan, &error);
    if (lock < 0)
        return round_fail(lock, &error);
    const int status = job_prepare(&job, options, directory, plan);
    if (status != EXIT_SUCCESS)
        return status;
    const int r = job_run(&job, directory, plan, &error);
    if (r == REFUSED)
        return cli_fail(EXIT_CONFIG, "%s: %s", job.target, error.message);
    return r < 0 ? round_fail(error_set(&error, r, "%s: %s", job.target, error.message), &error)
                 : EXIT_SUCCESS;
}
