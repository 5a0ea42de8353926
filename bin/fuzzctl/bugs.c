/* repro and triage. */
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <string.h>

#include "base/path.h"
#include "campaign/resolve.h"
#include "cli/output.h"
#include "control/replay.h"
#include "db/bug.h"
#include "process/spawn.h"
#include "runner/runner.h"
#include "target/kept.h"
#include "target/variant.h"
#include "verbs.h"

static int run_to_end(const Strv *argv, int out) {
    const pid_t pid =
        process_spawn(&(Spawn){ .argv = argv, .fds = { SPAWN_NULL, out }, .orphan_signal = SIGTERM });
    return pid < 0 ? cli_fail(EXIT_FAILURE, "cannot run %s: %s", argv->items[0], strerror(-pid))
                   : process_wait(pid);
}

int verb_triage(Call *call) {
    CLEANUP(strv_done) Strv triage = call_sibling(call, "triaged"), notify = call_sibling(call, "notifyd");
    CLEANUP(strv_done) Strv bisect = call_sibling(call, "fuzz-bisect");

    if (call->arguments.count > 0)
        return cli_usage("triage takes no arguments");
    strv_add(&triage, "--once");
    strv_add(&notify, "--once");
    strv_add(&bisect, "--due");
    const int status = run_to_end(&triage, SPAWN_INHERIT);
    if (status == EXIT_CONFIG)
        return status;
    /* A bisection takes long, so the receivers hear of the bugs first. */
    int told = run_to_end(&notify, SPAWN_NULL);
    if (cli_config_load(&call->choice, &call->config) == EXIT_SUCCESS && config_bisects(&call->config)) {
        (void) run_to_end(&bisect, SPAWN_INHERIT);
        told = run_to_end(&notify, SPAWN_NULL);
    }
    return status ?: told;
}

/* build is the number of a kept one, or 0 for the present one. */
static bool can_run(const Call *call, const Example *example, int64_t build) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    CLEANUP(target_done) Target target = { 0 };
    AUTO_FREE char *word =
        xstrdup(example->campaign_id != ABSENT ? output_number(example->campaign_id).text : example->target);
    Error ignored;

    return campaign_resolve_build(&call->config, call->control.db, word, build, &campaign, &target,
                                  &ignored) == 0 &&
           target_use_variant(&target, example->variant, &ignored) == 0 && !target.problem &&
           !target_is_unbuilt(&call->config, &target);
}

/* As for can_run(), or ABSENT for none. A variant that is out of date runs only if its build is asked for. */
static int64_t build_to_run(const Call *call, const Example *example) {
    if (can_run(call, example, 0))
        return 0;
    CLEANUP(kept_list_done) KeptList kept =
        kept_list_variant(&call->config, example->target, example->variant);
    return example->variant && kept.count > 0 && can_run(call, example, kept.items[0].number)
               ? kept.items[0].number
               : ABSENT;
}

/* The example that shows its bug best, of those that can run. Else the first, of which fuzz-exec will say
 * what is wrong. */
static const Example *choose_example(const Call *call, const ExampleList *examples, int64_t *ret_build) {
    const Example *best = examples->items;
    int best_rank = INT_MAX;

    *ret_build = 0;
    LIST_FOREACH (example, examples) {
        const int64_t build = build_to_run(call, example);
        const int rank = 4 * example->passes + 2 * (build > 0) + example->witness;
        if (build != ABSENT && rank < best_rank) {
            best = example;
            best_rank = rank;
            *ret_build = build;
        }
    }
    return best;
}

/* These are the target's text, and gdb has commands that run a shell. */
static bool is_plain_name(const char *name) {
    static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_:.-+/";
    return name && name[0] != '-' && name[strspn(name, plain)] == '\0';
}

/* Leaves gdb in the frame that names the bug. A leak has no moment of failure, so gdb stops where the memory
 * is allocated. */
static void add_gdb(const Call *call, const Example *example, Strv *arguments) {
    CLEANUP(signature_done) Signature signature =
        replay_sign(&call->config, example->target, example->report);

    strv_add(arguments, "--gdb");
    if (signature.kind == KIND_LEAK && signature.line > 0 && is_plain_name(path_basename(signature.file)))
        strv_addf(arguments, "--ex=break %s:%" PRId64, path_basename(signature.file), signature.line);
    strv_add_all(arguments, "--ex=run",
                 signature.nature == NATURE_EXHAUSTION ? "--ex=backtrace 40" : "--ex=backtrace");
    if (signature.kind != KIND_LEAK && is_plain_name(signature.function))
        strv_addf(arguments, "--ex=frame function %s", signature.function);
}

int verb_repro(Call *call) {
    CLEANUP(bug_done) Bug bug = { 0 };
    CLEANUP(example_list_done) ExampleList examples = { 0 };
    CLEANUP(strv_done) Strv show = call_sibling(call, "campaign-db"), exec = call_sibling(call, "fuzz-exec");
    CLEANUP(strv_done) Strv arguments = { 0 };
    int64_t id, build;

    if (call->arguments.count != 1 || parse_integer(call->arguments.items[0], 0, INT64_MAX, &id) < 0)
        return cli_usage("repro takes a bug's id; 'fuzzctl bugs' lists them");
    if (call->json && (call->gdb || call->program))
        return cli_usage("with --json nothing is run, so it takes neither --gdb nor --with");
    int status = call_open(call, DB_READ);
    if (status != EXIT_SUCCESS)
        return status;
    if (bug_get(call->control.db, id, &bug) < 0 || example_list(call->control.db, bug.id, &examples) < 0)
        return call_fail(call);

    strv_add_all(&show, "bug", "show", call->arguments.items[0], call->json ? "--json" : NULL);
    status = run_to_end(&show, SPAWN_INHERIT);
    if (status != EXIT_SUCCESS || call->json)
        return status;

    const Example *example = choose_example(call, &examples, &build);
    if (call->gdb)
        add_gdb(call, example, &arguments);
    if (call->program) {
        strv_add(&arguments, "--with");
        strv_take(&arguments, path_absolute(call->program));
    } else if (build > 0)
        strv_addf(&arguments, "--build=%" PRId64, build);
    example_add_selector(example, &arguments);
    strv_add(&arguments, example->input);
    strv_extend(&exec, &arguments);
    AUTO_FREE char *shown = cli_config_command(&call->config, "fuzz-exec", &arguments);
    (void) putchar('\n');
    output_line("$ %s", shown);
    (void) fflush(stdout);
    (void) execv(exec.items[0], exec.items);
    return cli_fail(EXIT_FAILURE, "cannot run %s: %m", exec.items[0]);
}
