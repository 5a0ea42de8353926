/* corpus: has fuzz-corpus(1) work on the corpora of configured targets. */
#include <inttypes.h>
#include <signal.h>

#include "base/signals.h"
#include "base/text.h"
#include "budget/budget.h"
#include "campaign/layout.h"
#include "corpus/lineage.h"
#include "engine/engine.h"
#include "process/spawn.h"
#include "verbs.h"

/* A corpus is due once it has gained one input for so many that were published. */
enum {
    DUE_RATIO = 10
};

/* Where a native target's engine keeps its inputs. That it could not start now does not matter. */
static char *working_corpus(const Call *call, const Target *target, const Engine *engine) {
    CLEANUP(engine_setup_done) EngineSetup setup = { .purpose = PURPOSE_FUZZ };
    Error ignored;

    setup.corpus = target->corpus ? xstrdup(target->corpus) : layout_corpus(call->config.state, target->name);
    (void) engine->set_up(&setup, target, &(Places){ "", "" }, &ignored);
    return TAKE(setup.corpus);
}

/* For a target that cannot be served: an error if it was named, and no news to a timer. */
static int pass_over(const Call *call, const Target *target, const char *why) {
    if (!call->all)
        return cli_fail(EXIT_CONFIG, "cannot minimise the corpus of %s: %s", target->name, why);
    if (!call->if_due)
        log_info("skipping %s: %s", target->name, why);
    return EXIT_SUCCESS;
}

/* Adds an option whose value is fuzz-exec with these arguments. */
static void add_command(Strv *argv, const char *option, const Call *call, const char *const *arguments) {
    CLEANUP(strv_done) Strv words = call_sibling(call, "fuzz-exec");

    strv_add_array(&words, arguments);
    for (size_t i = 0; i < words.count; i++)
        str_replace(&words.items[i], text_shell_quote(words.items[i]));
    strv_add(argv, option);
    strv_take(argv, strv_join(&words, " "));
}

static Strv minimise_command(const Call *call, const Target *target, const char *queue, bool prune) {
    AUTO_FREE char *aside = layout_aside(call->config.state, target->name);
    Strv argv = { 0 };

    strv_take(&argv, process_sibling("fuzz-corpus"));
    strv_add_all(&argv, "minimise", "--root", call->config.state, "--target", target->name, "--except",
                 aside);
    add_command(&argv, "--with", call,
                (const char *const[]){ "--merge", "{out}", target->name, "{in}", NULL });
    add_command(&argv, "--replay", call, (const char *const[]){ target->name, NULL });
    STRV_FOREACH (seeds, &target->seeds)
        strv_add_all(&argv, "--seeds", seeds);
    if (target->max_len > 0)
        strv_addf(&argv, "--max-len=%" PRId64, target->max_len);
    if (prune)
        strv_add(&argv, "--prune");
    if (call->json)
        strv_add(&argv, "--json");
    strv_add(&argv, queue);
    return argv;
}

/* Passes a request to stop on, and then waits until the program has cleaned up: EXIT_AGAIN. */
static int run_to_end(const Strv *argv, int signals) {
    const pid_t pid =
        process_spawn(&(Spawn){ .argv = argv, .fds = { SPAWN_NULL }, .orphan_signal = SIGTERM });
    bool stopped = false;
    int status;

    if (pid < 0)
        return cli_fail(EXIT_FAILURE, "cannot run %s: %s", argv->items[0], strerror(-pid));
    while ((status = process_poll(pid)) == -EAGAIN)
        if (signals_wait_stop(signals, -1)) {
            stopped = true;
            (void) kill(pid, SIGTERM);
        }
    if (stopped)
        return EXIT_AGAIN;
    if (status > 128)
        log_error("%s was killed by signal %d", argv->items[0], status - 128);
    return status == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

static bool is_due(const Call *call, const Growth *growth) {
    return budget_helpers(&call->config) > 0 && growth->added > 0 &&
           growth->added * DUE_RATIO >= growth->published;
}

static int minimise_target(const Call *call, const Target *target, int signals) {
    const Engine *engine = target->problem ? NULL : engine_find(target->engine);
    Growth growth;
    Error error;

    if (target->runner != RUNNER_NATIVE)
        return pass_over(call, target, "it runs in a container, whose corpus is its project's");
    if (target->problem)
        return pass_over(call, target, target->problem);
    if (!engine || !engine->can_merge)
        return pass_over(call, target,
                         "its engine has no minimiser; give one to 'fuzz-corpus minimise --with'");

    AUTO_FREE char *queue = working_corpus(call, target, engine);
    AUTO_FREE char *live = layout_corpus(call->config.state, target->name);
    const bool is_ours = streq(queue, live);
    if (call->all && !is_ours)
        return pass_over(call, target,
                         "its corpus is a directory of your own; name the target to publish from it");
    if (lineage_growth(call->config.state, target->name, queue, &growth, &error) < 0)
        return cli_fail(EXIT_FAILURE, "%s", error.message);
    if (call->if_due && !is_due(call, &growth))
        return EXIT_SUCCESS;
    if (call->all ? growth.queued == 0 : access(queue, F_OK) < 0)
        return pass_over(call, target, "it has no inputs yet; fuzz it first");

    CLEANUP(strv_done) Strv argv = minimise_command(call, target, queue, is_ours);
    return run_to_end(&argv, signals);
}

/* One target that fails does not keep the others from their turn. */
static int corpus_minimise(Call *call) {
    CLEANUP(target_list_done) TargetList targets = { 0 };

    if (call->all == (call->arguments.count > 0))
        return cli_usage("corpus minimise takes either targets or --all");
    int status = cli_config_load(&call->choice, &call->config) ?: call_find_targets(call, &targets);
    if (status != EXIT_SUCCESS)
        return status;

    AUTO_CLOSE int signals = signals_open(true);
    if (signals < 0)
        return cli_fail(EXIT_FAILURE, "cannot watch for signals: %s", strerror(-signals));
    LIST_FOREACH (target, &targets) {
        const int outcome = signals_take_stop(signals) ? EXIT_AGAIN : minimise_target(call, target, signals);
        if (outcome == EXIT_AGAIN)
            return outcome;
        status = status ?: outcome;
    }
    return status;
}

int verb_corpus(Call *call) {
    static const struct {
        const char *name;
        int (*run)(Call *call);
    } verbs[] = {
        { "minimise", corpus_minimise },
    };

    if (!call->subverb)
        return cli_usage("corpus needs a verb, such as minimise");
    for (size_t i = 0; i < ARRAY_SIZE(verbs); i++)
        if (streq(verbs[i].name, call->subverb))
            return verbs[i].run(call);
    return cli_usage("unknown verb 'corpus %s'", call->subverb);
}
