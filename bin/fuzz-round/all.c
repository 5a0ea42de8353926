/* all: a whole round on this host. */
#include <signal.h>
#include <string.h>

#include "base/path.h"
#include "base/signals.h"
#include "budget/budget.h"
#include "directory.h"
#include "ledger.h"
#include "process/spawn.h"
#include "recipe.h"
#include "subcommand.h"
#include "verbs.h"

/* The budget admits each campaign by itself. This only keeps the builds from all starting at once. */
static int64_t room_for_jobs(const Options *options, const Config *host) {
    CLEANUP(recipe_done) Recipe recipe = { 0 };
    CLEANUP(settings_done) Settings settings = settings_defaults();
    const Resources budget = budget_of(host);
    Error ignored;

    settings_overlay(&settings, &host->defaults);
    if (recipe_read(options->file, NULL, &recipe, &ignored) == 0)
        settings_overlay(&settings, &recipe.settings);
    return MAX(MIN(budget.millicores / settings.millicores, budget.memory / settings.memory), 1);
}

static pid_t job_start(const Options *options, const char *directory, const char *target) {
    CLEANUP(strv_done) Strv argv = { 0 };

    strv_take(&argv, process_sibling("fuzz-round"));
    strv_add_all(&argv, "run", "--file", options->file, directory, target);
    if (options->corpus_root)
        strv_add_all(&argv, "--corpus-root", options->corpus_root);
    cli_config_forward(&options->choice, &argv);
    const pid_t pid =
        process_spawn(&(Spawn){ .argv = &argv, .fds = { SPAWN_NULL }, .orphan_signal = SIGTERM });
    if (pid < 0)
        log_error("cannot run %s: %s", argv.items[0], strerror(-pid));
    return pid;
}

/* A job that fails logs its own error, and the merge then finds its result missing. Returns false if we were
 * told to stop. */
static bool run_jobs(const Options *options, const char *directory, const json_t *targets, size_t at_once) {
    AUTO_FREE pid_t *pids = xcalloc(at_once, sizeof *pids);
    size_t next = 0, running = 0;
    const int signals = round_signals();
    bool stopped = false;

    for (;;) {
        for (size_t i = running; i-- > 0;)
            if (process_poll(pids[i]) != -EAGAIN)
                pids[i] = pids[--running];
        while (!stopped && running < at_once && next < json_array_size(targets)) {
            pids[running] =
                job_start(options, directory, json_get_text(json_array_get(targets, next++), "target"));
            running += pids[running] > 0;
        }
        if (running == 0)
            return !stopped;
        if (signals_wait_stop(signals, -1) && !stopped) {
            stopped = true;
            for (size_t i = 0; i < running; i++)
                (void) kill(pids[i], SIGTERM);
        }
    }
}

int verb_all(const Options *options) {
    AUTO_FREE char *directory = path_absolute(options->arguments[0]);
    CLEANUP(config_done) Config host = { 0 };
    AUTO_JSON json_t *plan = NULL;
    Options merging = *options;
    Error error;

    int status = cli_config_load(&options->choice, &host);
    if (status == EXIT_SUCCESS && ledger_check(options->arguments[1], &error) < 0)
        status = cli_fail(EXIT_FAILURE, "%s", error.message);
    status = status ?: plan_round(options, directory, NULL);
    if (status != EXIT_SUCCESS)
        return status;
    AUTO_CLOSE int lock = directory_join(directory, &plan, &error);
    if (lock < 0)
        return round_fail(lock, &error);

    const int64_t at_once = options->jobs != ABSENT ? options->jobs : room_for_jobs(options, &host);
    if (!run_jobs(options, directory, json_object_get(plan, "targets"),
                  (size_t) MIN(at_once, ROUND_TARGETS_MAX)))
        return cli_fail(EXIT_FAILURE, "stopped by a signal; the results so far stay in %s", directory);
    merging.record = true;
    return merge_round(&merging, plan, directory, options->arguments[1]);
}
