#include "run-report.h"

#include <inttypes.h>

#include "base/text.h"
#include "campaign/describe.h"
#include "cli/output.h"
#include "db/bug.h"
#include "state/layout.h"
#include "writeup/writeup.h"

enum {
    FINDINGS_SHOWN = 10
};

/* Returns whether it has told of every finding. */
static bool print_bugs(const Call *call, const Summary *summary) {
    CLEANUP(bug_list_done) BugList bugs = { 0 };
    bool covered = true;

    (void) bug_list_of_campaign(call->control.db, summary->campaign.id, &bugs);
    LIST_FOREACH (bug, &bugs) {
        AUTO_FREE char *command = writeup_repro_command(&call->config, bug);
        output_line("Bug %" PRId64 " (%s): %s", bug->id, bug_status_names[bug->status], bug->title);
        output_line("  %s; see: %s", bug->reproducer, command);
    }
    LIST_FOREACH (crash, &summary->crashes)
        covered &= crash->bug_id != ABSENT;
    return covered;
}

/* Through fuzz-exec, which knows the campaign's environment, flags and folder. */
static void print_replay_command(const Call *call, const Crash *crash) {
    CLEANUP(strv_done) Strv arguments = { 0 };

    if (crash->variant)
        strv_add_all(&arguments, "--variant", crash->variant);
    strv_addf(&arguments, "%" PRId64, crash->campaign_id);
    strv_add(&arguments, crash->path);
    AUTO_FREE char *command = cli_config_command(&call->config, "fuzz-exec", &arguments);
    output_line("To see the last one again: %s", command);
}

static void print_findings(const Call *call, const Summary *summary) {
    const CrashList *crashes = &summary->crashes;

    for (size_t i = MIN(crashes->count, FINDINGS_SHOWN); i-- > 0;) {
        const FailureReport *failure = summary_report_of(summary, &crashes->items[i]);
        if (!crashes->items[i].kept)
            continue;
        if (failure && failure->summary)
            output_line("%s: %s", crashes->items[i].kind, failure->summary);
        else
            output_line("%s", crashes->items[i].kind);
        output_line("  %s", crashes->items[i].path);
    }
    if (summary->campaign.crash_count > FINDINGS_SHOWN) {
        CLEANUP(strv_done) Strv arguments = { 0 };
        strv_add_all(&arguments, "crashes", output_number(summary->campaign.id).text);
        AUTO_FREE char *command = cli_config_command(&call->config, "fuzzctl", &arguments);
        output_line("All of them: %s", command);
    }
    if (crashes->count > 0 && crashes->items[0].kept)
        print_replay_command(call, &crashes->items[0]);
}

bool summary_has_finding(const Summary *summary) {
    LIST_FOREACH (crash, &summary->crashes)
        if (!streq(crash->kind, kind_name(KIND_SLOW)))
            return true;
    return false;
}

static char *note_on_options(const Call *call, const Target *target) {
    CLEANUP(strv_done) Strv env = { 0 };

    env_merge(&env, &target->settings.env);
    env_merge(&env, &call->overrides.env);
    return options_note(&env);
}

void run_report(const Call *call, const Target *target, const Summary *summary) {
    const Campaign *campaign = &summary->campaign;
    AUTO_FREE char *log = layout_campaign(call->config.state, campaign->id, CAMPAIGN_LOG);
    AUTO_FREE char *note = campaign_note(campaign), *options = note_on_options(call, target);
    AUTO_FREE char *edges = campaign->coverage_edges == ABSENT
                                ? xstrdup("")
                                : xasprintf("%s edges, ", format_edges(campaign).text);

    output_line("Campaign %" PRId64 " of %s ran for %s: %s executions, %s%" PRId64 " finding%s%s.",
                campaign->id, campaign->target, format_duration(campaign->run_time).text,
                format_count(campaign->executions).text, edges, campaign->crash_count,
                campaign->crash_count == 1 ? "" : "s",
                campaign->unsaved_reports > 0 ? " saved, but the sanitizer has reported failures" : "");
    if (!summary_has_finding(summary) || campaign->unsaved_reports > 0 || campaign->module_problem ||
        campaign->variant_problem)
        output_line(campaign->exit_reason == REASON_STOPPED ? "It was %s." : "It ended with %s.", note);
    if (campaign->trend == TREND_DYING)
        output_line("It was %s.", summary->yield.reason);
    if (options && campaign->unsaved_reports == 0)
        output_line("There may be more: %s.", options);
    if (!print_bugs(call, summary) || campaign->crash_count <= FINDINGS_SHOWN)
        print_findings(call, summary);
    output_line("The engine's output: %s", log);
}
