#include "control/replay.h"

#include "base/input.h"
#include "base/text.h"
#include "build/workspace.h"
#include "config/options.h"
#include "differential/dialect.h"

enum {
    INCONCLUSIVE_TRIES = 3
};

Signature replay_sign(const Config *config, const char *target, const char *report) {
    const SignatureOptions options = { .target = target,
                                       .pattern = config_pattern(config, target),
                                       .mismatch =
                                           dialect_get(config_dialect(config, target), DIALECT_MISMATCH) };
    return signature_of(report, strlen(report), &options);
}

static int run_fuzz_triage(const Replay *replay, json_t **ret_finding, Error *error) {
    CLEANUP(buffer_done) Buffer printed = { 0 }, said = { 0 };
    CLEANUP(strv_done) Strv argv = { 0 };

    /* fuzz-exec keeps the time, since it knows the target's timeout. */
    strv_take(&argv, process_sibling("fuzz-triage"));
    strv_add_all(&argv, "replay", "--budget=1d", "--runs=1", "--ask=never", replay->input, "--");
    strv_take(&argv, process_sibling("fuzz-exec"));
    cli_config_forward_loaded(replay->config, &argv);
    strv_extend(&argv, replay->arguments);

    const Workspace workspace = { .directory = "/", .owner = replay->owner, .signals = replay->signals };
    const ChildEnd end = workspace_capture(&workspace, &argv, &printed, &said);
    const int r = child_check(end, "fuzz-triage", error);
    if (r == -EIO && said.size > 0)
        return error_set(error, -ENOEXEC, "%s",
                         startswith(input_trim(said.data), "fuzz-triage: ") ?: said.data);
    if (r == 0)
        *ret_finding = json_loads(buffer_text(&printed), 0, NULL);
    return r;
}

int replay_once(const Replay *replay, char **ret_report, Error *error) {
    for (int tries = 0; tries < INCONCLUSIVE_TRIES; tries++) {
        AUTO_JSON json_t *finding = NULL;
        const int r = run_fuzz_triage(replay, &finding, error);
        if (r < 0)
            return r;
        if (streq(json_get_text(finding, "verdict") ?: "inconclusive", "inconclusive"))
            continue;
        *ret_report = xstrdup(json_get_text(finding, "report"));
        return 0;
    }
    return error_set(error, -EAGAIN, "the host is too busy to run %s; try again later", replay->target);
}
