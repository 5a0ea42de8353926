/* fuzz-triage minimise */
#include "artifact/artifact.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/output.h"
#include "finding.h"
#include "shrink.h"
#include "verbs.h"

/* A candidate that takes this much longer than the artifact is unlikely to reach the same crash. */
#define SLOWER_FACTOR 10
#define SLOWER_MARGIN (2 * SECOND)

typedef struct Minimiser {
    const Options *options;
    Modules *modules;
    const char *path;
    RunLimits limits;
    InputRun *best;
    Error *error;
} Minimiser;

static const char *shape_of(const Signature *signature) {
    return signature->shape ?: "";
}

/* Another line of the same function may be another fault. The line of a stack overflow varies, and its site
 * does not. */
static bool is_same_bug(const Signature *a, const Signature *b) {
    return streq(a->id, b->id) && (a->line == b->line || streq(a->site, b->site)) &&
           streq(shape_of(a), shape_of(b));
}

static int try_candidate(const Buffer *candidate, void *context) {
    const Minimiser *minimiser = context;
    CLEANUP(input_run_done) InputRun run = { 0 };
    if (time_monotonic() >= minimiser->limits.deadline)
        return -ETIME;
    int r = file_replace(minimiser->path, buffer_text(candidate), candidate->size, 0644);
    if (r < 0)
        return error_set(minimiser->error, r, "cannot write %s: %m", minimiser->path);

    r = run_once(minimiser->options, minimiser->modules->signals, minimiser->path, minimiser->limits, &run,
                 minimiser->error);
    if (r == 0 && run.signature.is_mismatch && signature_has_suspects(&minimiser->best->signature))
        r = modules_ask(minimiser->modules, minimiser->path, minimiser->limits, &run, minimiser->error);
    /* The artifact itself could be run, so the engine must have refused this candidate's format, as Go
     * does. */
    if (r == -ENOEXEC)
        return 0;
    if (r < 0)
        return r;
    if (run.outcome != OUTCOME_FAILED || !is_same_bug(&run.signature, &minimiser->best->signature))
        return 0;
    input_run_done(minimiser->best);
    *minimiser->best = run;
    run = (InputRun){ 0 };
    return 1;
}

static int search(Minimiser minimiser, Buffer *input) {
    const char *parent = getenv("TMPDIR");
    AUTO_FREE char *directory = xasprintf("%s/fuzz-triage.XXXXXX", parent && *parent ? parent : "/tmp");
    if (!mkdtemp(directory))
        return error_set(minimiser.error, negative_errno(), "cannot make %s: %m", directory);
    AUTO_FREE char *path = xasprintf("%s/candidate", directory);
    minimiser.path = path;
    if (minimiser.best->signature.kind != KIND_TIMEOUT) {
        minimiser.limits.budget =
            MIN(minimiser.limits.budget, SLOWER_FACTOR * minimiser.best->duration + SLOWER_MARGIN);
        minimiser.limits.skips_stack = true;
    }

    const int r = shrink(input, try_candidate, &minimiser);
    (void) directory_remove(directory);
    return r == -ETIME ? 0 : r;
}

/* Returns the size of what it wrote, or a negative errno. */
static int64_t minimise(Minimiser minimiser) {
    const Options *options = minimiser.options;
    CLEANUP(buffer_done) Buffer input = { 0 };
    int r = file_read(options->files[0], ARTIFACT_SIZE_MAX, &input);
    if (r < 0)
        return error_set(minimiser.error, r, "cannot read %s: %m", options->files[0]);
    r = search(minimiser, &input);
    if (r < 0)
        return r;

    r = file_replace(options->output, buffer_text(&input), input.size, 0644);
    if (r == 0)
        r = file_sync(options->output);
    if (r < 0)
        return error_set(minimiser.error, r, "cannot write %s: %m", options->output);
    return (int64_t) input.size;
}

int verb_minimise(const Options *options) {
    const RunLimits limits = { .budget = options->budget,
                               .deadline = time_monotonic() + options->search_time };
    CLEANUP(finding_done) FindingSummary finding = { 0 };
    Error error;
    AUTO_CLOSE int signals = run_open_signals(&error);
    CLEANUP(modules_done) Modules modules = { .options = options, .signals = signals };
    if (signals < 0 || finding_replay(&modules, &finding, &error) < 0)
        return cli_fail(EXIT_FAILURE, "%s", error.message);
    if (finding.reproduced == 0) {
        output_json(finding_event(&finding, options));
        return EXIT_SUCCESS;
    }

    const int64_t size = minimise((Minimiser){ .options = options,
                                               .modules = &modules,
                                               .limits = limits,
                                               .best = &finding.failure,
                                               .error = &error });
    if (size < 0)
        return cli_fail(EXIT_FAILURE, "%s", error.message);
    json_t *event = finding_event(&finding, options);
    json_put_text(event, "minimised_path", options->output);
    json_put_count(event, "minimised_size", size);
    output_json(event);
    return EXIT_SUCCESS;
}
