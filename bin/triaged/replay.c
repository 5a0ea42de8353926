/* fuzz-triage VERB ... INPUT -- fuzz-exec CAMPAIGN */
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>

#include "artifact/artifact.h"
#include "base/file.h"
#include "base/input.h"
#include "base/path.h"
#include "base/text.h"
#include "campaign/resolve.h"
#include "event/event.h"
#include "job.h"
#include "process/child.h"
#include "process/verdict.h"

enum {
    CONFIRMING_RUNS = 5,
    CONFIRMING_TIMEOUT_RUNS = 2,
};

Finding finding_of_example(const Example *example) {
    return (Finding){ .target = example->target,
                      .campaign_id = example->campaign_id,
                      .variant = xstrdup(example->variant),
                      .input = xstrdup(example->input) };
}

Finding finding_again(const Finding *finding) {
    return (Finding){ .target = finding->target,
                      .campaign_id = finding->campaign_id,
                      .variant = xstrdup(finding->variant),
                      .input = xstrdup(finding->input),
                      .is_fresh = finding->is_fresh };
}

/* It is copied because the target can still write to the artifact's directory, and could put a link there. */
int finding_of_crash(JobContext *job, const Crash *crash, const char *variant, Finding *ret_finding) {
    AUTO_FREE char *copy = xasprintf("%s/input-%" PRId64, job->staging.path, crash->id);
    CLEANUP(buffer_done) Buffer contents = { 0 };

    int r = artifact_read(AT_FDCWD, crash->path, &contents);
    if (r == -ENOENT || r == -EBADFD)
        return -ENOENT;
    r = r ?: file_replace(copy, contents.data, contents.size, 0640);
    if (r < 0)
        return error_set(&job->problem, -EAGAIN, "cannot copy it: %s", strerror(-r));
    *ret_finding = (Finding){ .target = crash->target,
                              .campaign_id = crash->campaign_id,
                              .variant = xstrdup(variant),
                              .input = TAKE(copy) };
    return 0;
}

/* What fuzz-exec takes for its target. */
static char *selector_of(const Finding *finding) {
    return finding->campaign_id != ABSENT ? xasprintf("%" PRId64, finding->campaign_id)
                                          : xstrdup(finding->target);
}

static void add_fuzz_exec(const Triage *triage, const Finding *finding, int64_t build, Strv *argv) {
    strv_take(argv, process_sibling("fuzz-exec"));
    cli_config_forward(&triage->daemon.choice, argv);
    strv_add(argv, "--helper");
    if (build > 0)
        strv_addf(argv, "--build=%" PRId64, build);
    if (finding->variant)
        strv_addf(argv, "--variant=%s", finding->variant);
    strv_take(argv, selector_of(finding));
}

/* Only the modules that the campaign has loaded are asked. */
static void add_dialect(const Triage *triage, const Finding *finding, Strv *argv) {
    AUTO_FREE char *selector = selector_of(finding);
    const Config *config = &triage->daemon.config;
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    CLEANUP(target_done) Target target = { 0 };
    Error ignored;

    dialect_forward(config_dialect(config, finding->target), argv);
    if (finding->ask != ASK_NEVER &&
        campaign_resolve(config, triage->daemon.db, selector, &campaign, &target, &ignored) == 0 &&
        target_chosen_modules(config, &target))
        strv_addf(argv, "--differential=modules=%s", target_chosen_modules(config, &target));
}

/* arguments has the verb, its own options and its inputs. */
static Strv replay_argv(const Triage *triage, const Finding *finding, const Strv *arguments, int64_t build) {
    const char *pattern = config_pattern(&triage->daemon.config, finding->target);
    Strv argv = { 0 };

    strv_take(&argv, process_sibling("fuzz-triage"));
    strv_add(&argv, arguments->items[0]);
    /* fuzz-exec keeps the time: it knows the target's timeout, and can see into a container. */
    strv_add_all(&argv, "--budget=1d", "--target", finding->target);
    if (pattern)
        strv_addf(&argv, "--pattern=%s", pattern);
    add_dialect(triage, finding, &argv);
    strv_add_array(&argv, (const char *const *) arguments->items + 1);
    strv_add(&argv, "--");
    add_fuzz_exec(triage, finding, build, &argv);
    return argv;
}

/* Runs one of our programs until it ends, or triaged is asked to stop. out and err may be NULL. */
static ChildEnd run_program(JobContext *job, const Strv *argv, Buffer *out, Buffer *err) {
    Daemon *daemon = &job->triage->daemon;

    if (daemon->stopping)
        return (ChildEnd){ .cause = CHILD_STOPPED };
    const ChildEnd end = child_run(&(ChildOptions){
        .spawn = { .argv = argv, .fds = { SPAWN_NULL, SPAWN_NULL, SPAWN_NULL }, .orphan_signal = SIGTERM },
        .out = { .buffer = out, .limit = EVENT_SIZE_MAX },
        .err = { .buffer = err, .limit = EVENT_SIZE_MAX },
        /* fuzz-triage has to wait for its fuzz-exec. */
        .grace = FUZZ_EXEC_GRACE + CHILD_GRACE,
        .signals = daemon->signals,
    });
    daemon->stopping = end.cause == CHILD_STOPPED;
    return end;
}

/* Gives an array of what fuzz-triage has printed, if that has come to a verdict. */
static int run_fuzz_triage(JobContext *job, const Strv *argv, json_t **ret_objects) {
    CLEANUP(buffer_done) Buffer printed = { 0 }, diagnostics = { 0 };

    const ChildEnd end = run_program(job, argv, &printed, &diagnostics);
    if (end.cause == CHILD_STOPPED)
        return -ECANCELED;
    if (child_check(end, "fuzz-triage", &job->problem) < 0)
        return diagnostics.size > 0 ? error_set(&job->problem, -EAGAIN, "%s", input_trim(diagnostics.data))
                                    : -EAGAIN;

    AUTO_JSON json_t *objects = json_load_lines(buffer_text(&printed));
    if (streq(json_get_text(json_array_get(objects, 0), "verdict") ?: "", "inconclusive"))
        return error_set(&job->problem, -EAGAIN, "inconclusive: the replay was kept from running");
    *ret_objects = TAKE(objects);
    return 0;
}

static int run(JobContext *job, Finding *finding, const Strv *arguments, int64_t build,
               json_t **ret_objects) {
    Triage *triage = job->triage;
    CLEANUP(strv_done) Strv argv = replay_argv(triage, finding, arguments, build);

    if (!finding->stamp)
        finding->stamp = xstrdup(
            build_stamp(triage, finding->target, finding->campaign_id, finding->variant, false) ?: "");
    const int r = run_fuzz_triage(job, &argv, ret_objects);
    /* The copy of the input was in that directory, so the target may have failed only because it was
     * missing. */
    if (r == 0 && access(job->staging.path, F_OK) < 0)
        return error_set(&job->problem, -EAGAIN, "%s was removed during the replay", job->staging.path);
    /* The replay proves nothing if the program changed during it. It may have been half written, or the
     * report may have got its symbols from the new program. */
    if (r == 0 && build == 0 &&
        !streq(finding->stamp,
               build_stamp(triage, finding->target, finding->campaign_id, finding->variant, true) ?: ""))
        return error_set(&job->problem, -EAGAIN, "%s has changed during the replay", finding->target);
    return r;
}

/* As in fuzz-triage, a finding keeps its first failure, unless that has a weak signature and a later one does
 * not. */
static void take_event(const Triage *triage, Finding *finding, const json_t *event) {
    const char *report = json_get_text(event, "report");

    finding->runs += json_get_count(event, "runs");
    finding->cost = (int64_t) (json_number_value(json_object_get(event, "seconds")) * SECOND);
    if (!finding->answers)
        finding->answers = json_incref(json_object_get(event, "answers"));
    if (!report)
        return;

    CLEANUP(signature_done) Signature signature = triage_sign(triage, finding->target, report, false);
    if (finding->report && streq(signature.printed_id, finding->signature.printed_id)) {
        finding->reproduced += json_get_count(event, "reproduced");
    } else if (!finding->report || (finding->signature.weak && !signature.weak)) {
        const Signature replaced = finding->signature;
        finding->signature = signature;
        signature = replaced;
        finding->reproduced = json_get_count(event, "reproduced");
        str_replace(&finding->report, xstrdup(report));
    }
}

static int write_known(JobContext *job, const char *path) {
    CLEANUP(example_list_done) ExampleList examples = { 0 };
    CLEANUP(buffer_done) Buffer lines = { 0 };

    int r = example_list_brief(job->triage->daemon.db, &examples);
    if (r < 0)
        return r;
    LIST_FOREACH (example, &examples)
        buffer_printf(&lines, "%s\n", example->signature);
    r = file_replace(path, lines.data, lines.size, 0640);
    return r < 0 ? error_set(&job->problem, -EAGAIN, "cannot write %s: %s", path, strerror(-r)) : 0;
}

/* known names a file of signatures, or is NULL. */
static int replay(JobContext *job, Finding *finding, int64_t runs, int64_t build, const char *known) {
    CLEANUP(strv_done) Strv arguments = { 0 };
    AUTO_JSON json_t *events = NULL;

    /* Runs that confirm a failure need not ask the modules again. */
    strv_add_all(&arguments, "replay", "--ask", ask_names[finding->report ? ASK_NEVER : finding->ask]);
    strv_addf(&arguments, "--runs=%" PRId64, runs);
    if (known)
        strv_add_all(&arguments, "--known", known);
    strv_add(&arguments, finding->input);
    const int r = run(job, finding, &arguments, build, &events);
    if (r < 0)
        return r;
    if (json_array_size(events) == 0)
        return error_set(&job->problem, -EAGAIN, "fuzz-triage has given no verdict");
    take_event(job->triage, finding, json_array_get(events, 0));
    return 0;
}

int finding_replay(JobContext *job, Finding *finding, int64_t runs, int64_t build) {
    AUTO_FREE char *known = runs > 1 ? path_join(job->staging.path, "known") : NULL;
    const int r = known ? write_known(job, known) : 0;
    return r ?: replay(job, finding, runs, build, known);
}

int finding_confirm(JobContext *job, Finding *finding) {
    const bool hangs = finding->report && finding->signature.kind == KIND_TIMEOUT;
    const int64_t left = (hangs ? CONFIRMING_TIMEOUT_RUNS : CONFIRMING_RUNS) - finding->runs;

    if (left <= 0)
        return 0;
    return finding->report ? replay(job, finding, left, 0, NULL) : finding_replay(job, finding, left, 0);
}

int finding_replay_until_it_fails(JobContext *job, Finding *finding) {
    const int r = finding_replay(job, finding, 1, 0);
    return r < 0 || finding->report ? r : finding_confirm(job, finding);
}

int finding_ask_modules(JobContext *job, Finding *finding) {
    CLEANUP(finding_done) Finding asked = finding_again(finding);

    const int r = finding_replay_until_it_fails(job, &asked);
    if (r == 0 && asked.report) {
        asked.comparison = finding->comparison;
        finding->comparison = (Comparison){ 0 };
        finding_done(finding);
        *finding = asked;
        asked = (Finding){ 0 };
    }
    return r;
}

int finding_minimise(JobContext *job, Finding *finding, const char *signature) {
    AUTO_FREE char *output = path_join(job->staging.path, "minimised");
    CLEANUP(strv_done) Strv arguments = { 0 };
    AUTO_JSON json_t *events = NULL;

    strv_add_all(&arguments, "minimise", "--for=30s", "--signature", signature, "-o", output, finding->input);
    const int r = run(job, finding, &arguments, 0, &events);
    if (r < 0)
        return r;
    const json_t *event = json_array_get(events, 0);
    if (!json_get_text(event, "minimised_path"))
        return error_set(&job->problem, -EAGAIN, "%s no longer fails as it did", finding->input);
    take_event(job->triage, finding, event);
    str_replace(&finding->input, TAKE(output));
    return 0;
}

int finding_survey(JobContext *job, Finding *finding, const Strv *inputs, json_t *rates) {
    CLEANUP(strv_done) Strv arguments = { 0 };
    AUTO_JSON json_t *printed = NULL;

    strv_add_all(&arguments, "modules", "--json");
    strv_extend(&arguments, inputs);
    const int r = run(job, finding, &arguments, 0, &printed);
    if (r == 0)
        (void) json_array_extend(rates, printed);
    return r;
}

int finding_inputs_pass(JobContext *job, const Finding *finding, const char *keys, const Strv *inputs) {
    const Strv *dialect = config_dialect(&job->triage->daemon.config, finding->target);
    CLEANUP(strv_done) Strv argv = { 0 };

    add_fuzz_exec(job->triage, finding, 0, &argv);
    strv_addf(&argv, "--env=%s=%s", dialect_get(dialect, DIALECT_VARIABLE), keys);
    strv_extend(&argv, inputs);
    const ChildEnd end = run_program(job, &argv, NULL, NULL);
    if (end.cause == CHILD_NOT_STARTED)
        return error_set(&job->problem, -EAGAIN, "cannot run %s: %s", argv.items[0], strerror(-end.status));
    const int status = child_status(end);
    if (status == EXIT_INCONCLUSIVE)
        return error_set(&job->problem, -EAGAIN, "inconclusive: the replay was kept from running");
    return status < 0 ? status : status == EXIT_SUCCESS;
}
