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

/* The finding is about the first failure, unless a later one is known or the first to be strong. */
static void count_failure(Finding *finding, Run *run, bool known) {
    const Signature *held = &finding->failure.signature;
    if (finding->reproduced > 0 && streq(held->id, run->signature.id)) {
        finding->reproduced++;
    } else if (finding->reproduced == 0 || known || (held->weak && !run->signature.weak)) {
        run_done(&finding->failure);
        finding->failure = *run;
        finding->reproduced = 1;
        *run = (Run){ 0 };
    }
}

int finding_replay(const Options *options, int signals, Finding *finding, Error *error) {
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
        CLEANUP(run_done) Run run = { 0 };
        r = run_once(options, signals, artifact,
                     (Bounds){ .budget = options->budget, .deadline = NO_DEADLINE }, &run, error);
        if (r < 0)
            return r;
        finding->runs++;
        finding->duration += run.duration;
        finding->inconclusive = run.outcome == OUTCOME_INCONCLUSIVE;
        if (run.outcome != OUTCOME_FAILED)
            continue;
        if (run.signature.kind == KIND_TIMEOUT)
            limit = MIN(limit, TIMEOUT_RUNS_MAX);
        if (options->signature && !streq(options->signature, run.signature.id))
            continue;
        const bool enough = options->verb == VERB_MINIMISE || is_known(&known, run.signature.id);
        count_failure(finding, &run, enough);
        if (enough)
            break;
    }
    return 0;
}

int verb_replay(const Options *options) {
    CLEANUP(finding_done) Finding finding = { 0 };
    Error error;
    AUTO_CLOSE int signals = run_prepare(&error);
    if (signals < 0 || finding_replay(options, signals, &finding, &error) < 0)
        return cli_fail(EXIT_FAILURE, "%s", error.message);
    output_json(finding_event(&finding, options));
    return EXIT_SUCCESS;
}
