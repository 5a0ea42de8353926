/* fuzz-triage minimise */
#include "artifact/artifact.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/output.h"
#include "finding.h"
#include "shrink.h"
#include "verbs.h"

/* A candidate that takes this much longer than the artifact is not on its way to the same crash. */
#define SLOWER_FACTOR 10
#define SLOWER_MARGIN (2 * SECOND)

typedef struct Trial {
    const Options *options;
    Modules *modules;
    const char *path;
    Bounds bounds;
    Run *best;
    Error *error;
} Trial;

/* Another line of the same function may be another fault. The line of a stack overflow varies, and its site
 * does not. */
static bool is_same_bug(const Signature *a, const Signature *b) {
    return streq(a->id, b->id) && (a->line == b->line || streq(a->site, b->site)) &&
           streq(a->shape ? a->shape : "", b->shape ? b->shape : "");
}

static int try_candidate(const Buffer *candidate, void *context) {
    const Trial *trial = context;
    CLEANUP(run_done) Run run = { 0 };
    if (time_monotonic() >= trial->bounds.deadline)
        return -ETIME;
    int r = file_replace(trial->path, buffer_text(candidate), candidate->size, 0644);
    if (r < 0)
        return error_set(trial->error, r, "cannot write %s: %m", trial->path);

    r = run_once(trial->options, trial->modules->signals, trial->path, trial->bounds, &run, trial->error);
    if (r == 0 && run.signature.is_mismatch && signature_has_suspects(&trial->best->signature))
        r = modules_ask(trial->modules, trial->path, trial->bounds, &run, trial->error);
    /* The artifact itself has run, so this one is in a form that the engine refuses, as Go does. */
    if (r == -ENOEXEC)
        return 0;
    if (r < 0)
        return r;
    if (run.outcome != OUTCOME_FAILED || !is_same_bug(&run.signature, &trial->best->signature))
        return 0;
    run_done(trial->best);
    *trial->best = run;
    run = (Run){ 0 };
    return 1;
}

static int search(Trial trial, Buffer *input) {
    const char *parent = getenv("TMPDIR");
    AUTO_FREE char *directory = xasprintf("%s/fuzz-triage.XXXXXX", parent && *parent ? parent : "/tmp");
    if (!mkdtemp(directory))
        return error_set(trial.error, negative_errno(), "cannot make %s: %m", directory);
    AUTO_FREE char *path = xasprintf("%s/candidate", directory);
    trial.path = path;
    if (trial.best->signature.kind != KIND_TIMEOUT) {
        trial.bounds.budget = MIN(trial.bounds.budget, SLOWER_FACTOR * trial.best->duration + SLOWER_MARGIN);
        trial.bounds.skips_stack = true;
    }

    const int r = shrink(input, try_candidate, &trial);
    (void) directory_remove(directory);
    return r == -ETIME ? 0 : r;
}

/* Returns the size of what it wrote, or a negative errno. */
static int64_t minimise(Trial trial) {
    const Options *options = trial.options;
    CLEANUP(buffer_done) Buffer input = { 0 };
    int r = file_read(options->files[0], ARTIFACT_SIZE_MAX, &input);
    if (r < 0)
        return error_set(trial.error, r, "cannot read %s: %m", options->files[0]);
    r = search(trial, &input);
    if (r < 0)
        return r;

    r = file_replace(options->output, buffer_text(&input), input.size, 0644);
    if (r == 0)
        r = file_sync(options->output);
    if (r < 0)
        return error_set(trial.error, r, "cannot write %s: %m", options->output);
    return (int64_t) input.size;
}

int verb_minimise(const Options *options) {
    const Bounds bounds = { .budget = options->budget, .deadline = time_monotonic() + options->patience };
    CLEANUP(finding_done) Finding finding = { 0 };
    Error error;
    AUTO_CLOSE int signals = run_prepare(&error);
    CLEANUP(modules_done) Modules modules = { .options = options, .signals = signals };
    if (signals < 0 || finding_replay(&modules, &finding, &error) < 0)
        return cli_fail(EXIT_FAILURE, "%s", error.message);
    if (finding.reproduced == 0) {
        output_json(finding_event(&finding, options));
        return EXIT_SUCCESS;
    }

    const int64_t size = minimise((Trial){ .options = options,
                                           .modules = &modules,
                                           .bounds = bounds,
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
