/* fuzz-triage replay */
#include "base/file.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/output.h"
#include "finding.h"
#include "verbs.h"

#define KNOWN_SIZE_MAX ((size_t) (64 * MIB))

enum {
    TIMEOUT_RUNS_MAX = 2
};

static bool is_known(const Buffer *known, const char *id) {
    const char *text = buffer_text(known);
    for (const char *at = text; (at = strstr(at, id)); at++)
        if ((at == text || at[-1] == '\n') && strchr("\r\n", at[SIGNATURE_ID_SIZE]))
            return true;
    return false;
}

/* The finding keeps its first failure. A later one replaces it if it has a known signature, or is the first
 * whose signature is not weak. */
static void count_failure(FindingSummary *finding, InputRun *run, bool known) {
    const Signature *held = &finding->failure.signature;
    if (finding->reproduced > 0 && streq(held->id, run->signature.id)) {
        finding->reproduced++;
    } else if (finding->reproduced == 0 || known || (held->weak && !run->signature.weak)) {
        input_run_done(&finding->failure);
        finding->failure = *run;
        finding->reproduced = 1;
        *run = (InputRun){ 0 };
    }
}

/* The modules are asked once for each distinct failure, and not again in the runs that confirm it. */
static bool repeats_failure(const FindingSummary *finding, const InputRun *run) {
    return run->outcome == OUTCOME_FAILED && finding->reproduced > 0 &&
           streq(finding->failure.signature.printed_id, run->signature.printed_id);
}

/* Answers change a signature. So if --signature names one that was computed without them, as from an engine's
 * report, the modules are not asked. */
static bool wants_answers(const Options *options, const FindingSummary *finding, const InputRun *run) {
    if (options->ask == ASK_NEVER || run->outcome == OUTCOME_INCONCLUSIVE)
        return false;
    if (run->outcome == OUTCOME_PASSED)
        return options->ask == ASK_ALWAYS && finding->reproduced == 0 && finding->runs == options->runs;
    if (options->signature && streq(options->signature, run->signature.printed_id))
        return false;
    return options->ask == ASK_ALWAYS || run->signature.is_mismatch;
}

int finding_replay(Modules *modules, FindingSummary *finding, Error *error) {
    const Options *options = modules->options;
    const RunLimits limits = { .budget = options->budget, .deadline = NO_DEADLINE };
    const char *artifact = options->files[0];
    CLEANUP(buffer_done) Buffer known = { 0 };
    int r = digest_file(artifact, finding->sha256);
    if (r == -EBADFD)
        return error_set(error, r, "%s is not a regular file", artifact);
    if (r < 0)
        return error_set(error, r, "cannot read %s: %m", artifact);
    r = options->known ? file_read(options->known, KNOWN_SIZE_MAX, &known) : 0;
    if (r < 0)
        return error_set(error, r, "cannot read %s: %m", options->known);

    for (int64_t limit = options->runs; finding->runs < limit && !finding->inconclusive;) {
        CLEANUP(input_run_done) InputRun run = { 0 };
        r = run_once(options, modules->signals, artifact, limits, &run, error);
        if (r < 0)
            return r;
        finding->runs++;
        finding->duration += run.duration;
        if (repeats_failure(finding, &run)) {
            finding->reproduced++;
            continue;
        }
        if (wants_answers(options, finding, &run) &&
            (r = modules_ask(modules, artifact, limits, &run, error)) < 0)
            return r;
        finding->inconclusive = run.outcome == OUTCOME_INCONCLUSIVE;
        if (run.outcome == OUTCOME_PASSED)
            finding->answers = TAKE(run.answers);
        if (run.outcome != OUTCOME_FAILED)
            continue;
        if (run.signature.kind == KIND_TIMEOUT)
            limit = MIN(limit, TIMEOUT_RUNS_MAX);
        if (options->signature && !streq(options->signature, run.signature.id))
            continue;
        const bool enough = options->verb == VERB_MINIMISE || is_known(&known, run.signature.id) ||
                            is_known(&known, run.signature.printed_id);
        count_failure(finding, &run, enough);
        if (enough)
            break;
    }
    return 0;
}

int verb_replay(const Options *options) {
    CLEANUP(finding_done) FindingSummary finding = { 0 };
    Error error;
    AUTO_CLOSE int signals = run_open_signals(&error);
    CLEANUP(modules_done) Modules modules = { .options = options, .signals = signals };
    if (signals < 0 || finding_replay(&modules, &finding, &error) < 0)
        return cli_fail(EXIT_FAILURE, "%s", error.message);
    output_json(finding_event(&finding, options));
    return EXIT_SUCCESS;
}
