/* One campaign in the foreground. */
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "base/bell.h"
#include "base/file.h"
#include "base/signals.h"
#include "base/text.h"
#include "campaign/describe.h"
#include "campaign/summary.h"
#include "cli/output.h"
#include "db/bug.h"
#include "pipeline.h"
#include "state/layout.h"
#include "target/runners.h"
#include "target/variant.h"

/* How often a line goes to a log, which cannot be redrawn. */
#define LOG_INTERVAL MINUTE
#define TRIAGE_TIMEOUT (2 * MINUTE)

enum {
    LOOK_INTERVAL_MSEC = 250,
    FINDINGS_SHOWN = 10,
};

typedef struct Foreground {
    Call *call;
    Target target;
    Strv command; /* of a target that no source lists */
    Campaign campaign;
    int bell;
} Foreground;

static void foreground_done(Foreground *run) {
    target_done(&run->target);
    strv_done(&run->command);
    campaign_done(&run->campaign);
    closep(&run->bell);
}

/* Someone who may not use the system's state can still fuzz, in a state of their own. */
static int load_config(Call *call) {
    const int status = cli_config_load(&call->choice, &call->config);
    if (status != EXIT_SUCCESS || call->choice.scope != SCOPE_AUTO || call->config.scope != SCOPE_SYSTEM ||
        geteuid() == 0 || faccessat(AT_FDCWD, call->config.state, W_OK, AT_EACCESS) == 0)
        return status;
    config_done(&call->config);
    call->choice.scope = SCOPE_USER;
    return cli_config_load(&call->choice, &call->config);
}

static int find_target(Foreground *run) {
    const Call *call = run->call;
    const char *word = call->arguments.items[0];
    struct stat st;
    Error error;

    int r = strchr(word, '/') ? -ENOENT : target_find(&call->config, word, &run->target, &error);
    if (r == 0 && call->arguments.count > 1)
        return cli_usage("%s is a configured target, and takes no arguments here", word);
    if (r < 0 && (strchr(word, '/') || (stat(word, &st) == 0 && S_ISREG(st.st_mode)))) {
        strv_extend(&run->command, &call->arguments);
        r = target_from_command(&call->config, &run->command, &run->target, &error);
    }
    if (r < 0 || run->target.problem)
        return cli_fail(EXIT_CONFIG, "%s", r < 0 ? error.message : run->target.problem);
    return EXIT_SUCCESS;
}

/* While we listen at the campaign's bell, budgetd knows that it has not been abandoned. */
static int open_bell(Foreground *run, int64_t id, Error *error) {
    AUTO_FREE char *directory = layout_campaign(run->call->config.state, id, CAMPAIGN_ARTIFACTS);
    AUTO_FREE char *bell = layout_campaign(run->call->config.state, id, CAMPAIGN_BELL);

    run->bell = directory_make(directory, 0770) ?: bell_open(bell);
    if (run->bell < 0)
        return error_set(error, run->bell,
                         "cannot write in %s: %m; give this user access, or set state:", directory);
    return 0;
}

static int create(Foreground *run) {
    Call *call = run->call;
    Settings *overrides = &call->overrides;
    const Settings *settings = &run->target.settings;
    /* Another container may have had our process id, and have left its campaign live. */
    AUTO_FREE char *instance =
        xasprintf("%s:run.%" PRIx64, run->target.name, (uint64_t) (time_now() + getpid()) % 0x10000000);
    Error error = { "" };
    int64_t id = ABSENT;

    /* In the foreground the campaign ends at its first finding, unless the user has asked for retries. */
    const bool keep_going = overrides->keep_going != ABSENT ? overrides->keep_going : settings->keep_going;
    if (!keep_going && overrides->retries == ABSENT && call->config.defaults.retries == ABSENT &&
        settings->retries == settings_defaults().retries)
        overrides->retries = 0;

    const QueueOptions options = { overrides, call->until, instance, &run->command };
    int r = db_begin(call->control.db, TRANSACTION_DURABLE);
    if (r == 0)
        r = control_queue(&call->control, &run->target, &options, &id, &error);
    if (r == 0)
        r = open_bell(run, id, &error);
    r = db_end(call->control.db, r) ?: campaign_get(call->control.db, id, &run->campaign);
    if (r < 0)
        return cli_fail(db_error_is_passing(r) ? EXIT_FAILURE : EXIT_CONFIG, "%s",
                        error.message[0] ? error.message : db_message(call->control.db));
    return EXIT_SUCCESS;
}

static void show_progress(const Campaign *campaign, int64_t *next_line) {
    AUTO_FREE char *text = campaign_describe(campaign);
    AUTO_FREE char *line = xasprintf("%s %s %s", campaign->target,
                                     format_duration(campaign->run_time / SECOND * SECOND).text, text);

    if (cli_is_terminal(STDERR_FILENO))
        cli_progress(line);
    else if (time_monotonic() >= *next_line) {
        log_info("%s", line);
        *next_line = time_monotonic() + LOG_INTERVAL;
    }
}

static int supervise(Foreground *run, int signals) {
    const Call *call = run->call;
    CLEANUP(pipeline_close) Pipeline pipeline = { .pipe = { -1, -1 } };
    int64_t next_line = time_monotonic() + 5 * SECOND;

    if (pipeline_open(&pipeline, call, run->campaign.instance, &run->command) < 0)
        return cli_fail(EXIT_FAILURE, "cannot make a pipe: %m");
    while (pipeline_restart_ended(&pipeline)) {
        /* If the request cannot be stored, closing the pipeline stops the launcher. */
        if (signals_wait_stop(signals, LOOK_INTERVAL_MSEC) &&
            campaign_request(call->control.db, run->campaign.id, REQUEST_STOP, call->actor) < 0)
            return call_fail(call);
        if (campaign_get(call->control.db, run->campaign.id, &run->campaign) == 0)
            show_progress(&run->campaign, &next_line);
    }
    (void) campaign_get(call->control.db, run->campaign.id, &run->campaign);
    if (cli_is_terminal(STDERR_FILENO) && run->campaign.crash_count > 0)
        cli_progress("triaging what was found; Ctrl-C leaves that to 'fuzzctl triage'");
    if (run->campaign.exit_reason != REASON_STOPPED)
        pipeline_finish(&pipeline, signals, time_monotonic() + TRIAGE_TIMEOUT);
    cli_progress(NULL);
    return pipeline.launch_status;
}

/* Returns whether it has told of every finding. */
static bool print_bugs(Db *db, const Summary *summary) {
    CLEANUP(bug_list_done) BugList bugs = { 0 };
    bool covered = true;

    (void) bug_list(db, summary->campaign.target, NULL, &bugs);
    LIST_FOREACH (bug, &bugs)
        if (bug->last_seen >= summary->campaign.created_at - SECOND) {
            output_line("Bug %" PRId64 " (%s): %s", bug->id, bug_status_names[bug->status], bug->title);
            output_line("  %s; see: fuzzctl repro %" PRId64, bug->reproducer, bug->id);
        }
    LIST_FOREACH (crash, &summary->crashes)
        covered &= crash->bug_id != ABSENT;
    return covered;
}

static void print_replay_command(const Foreground *run, const Crash *crash) {
    const Target *variant = crash->variant ? target_variant_named(&run->target, crash->variant) : NULL;
    const Target *target = variant ?: &run->target;
    /* bitcoinfuzz's program needs its variable and its folder too. */
    const bool takes_file = target_program(target) && engine_traits(target->engine)->is_in_program &&
                            !streq(target->source, "bitcoinfuzz");
    AUTO_FREE char *option = variant ? xasprintf(" --variant %s", variant->variant) : xstrdup("");
    AUTO_FREE char *program = takes_file ? text_shell_quote(target->command.items[0])
                                         : xasprintf("fuzz-exec%s %" PRId64, option, run->campaign.id);
    AUTO_FREE char *input = text_shell_quote(crash->path);

    output_line("To see the last one again: %s %s", program, input);
}

static void print_findings(const Foreground *run, const Summary *summary) {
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
    if (summary->campaign.crash_count > FINDINGS_SHOWN)
        output_line("All of them: fuzzctl crashes %" PRId64, summary->campaign.id);
    if (crashes->count > 0 && crashes->items[0].kept)
        print_replay_command(run, &crashes->items[0]);
}

static bool has_finding(const Summary *summary) {
    LIST_FOREACH (crash, &summary->crashes)
        if (!streq(crash->kind, kind_name(KIND_SLOW)))
            return true;
    return false;
}

static char *note_on_options(const Foreground *run) {
    CLEANUP(strv_done) Strv env = { 0 };

    env_merge(&env, &run->target.settings.env);
    env_merge(&env, &run->call->overrides.env);
    return options_note(&env);
}

static int conclude(const Foreground *run, int status) {
    const Call *call = run->call;
    CLEANUP(summary_done) Summary summary = { 0 };
    const Campaign *campaign = &summary.campaign;

    if (summary_load(call->control.db, run->campaign.instance, &summary) < 0)
        return call_fail(call);
    if (call->json)
        output_json(summary_to_json(&summary));
    else if (campaign->exit_reason != REASON_START_FAILED) {
        AUTO_FREE char *log = layout_campaign(call->config.state, campaign->id, CAMPAIGN_LOG);
        output_line("Campaign %" PRId64 " of %s ran for %s: %s executions, %s edges, %" PRId64
                    " finding%s%s.",
                    campaign->id, campaign->target, format_duration(campaign->run_time).text,
                    format_count(campaign->executions).text, output_number(campaign->coverage_edges).text,
                    campaign->crash_count, campaign->crash_count == 1 ? "" : "s",
                    campaign->unsaved_reports > 0 ? " saved, but the sanitizer has reported failures" : "");
        AUTO_FREE char *note = campaign_note(campaign), *options = note_on_options(run);
        if (!has_finding(&summary) || campaign->unsaved_reports > 0 || campaign->module_problem ||
            campaign->variant_problem)
            output_line("It ended with %s.", note);
        if (campaign->trend == TREND_DYING)
            output_line("It was %s.", summary.yield.reason);
        if (options && campaign->unsaved_reports == 0)
            output_line("There may be more: %s.", options);
        if (!print_bugs(call->control.db, &summary) || campaign->crash_count <= FINDINGS_SHOWN)
            print_findings(run, &summary);
        output_line("The engine's output: %s", log);
    }
    return status == EXIT_SUCCESS && has_finding(&summary) ? EXIT_FAILURE : status;
}

int verb_run(Call *call) {
    CLEANUP(foreground_done) Foreground run = { .call = call, .bell = -1 };
    Error error;

    if (call->arguments.count == 0)
        return cli_usage("run takes a target, or the path of a fuzzer");
    int status = load_config(call);
    if (status == EXIT_SUCCESS)
        status = find_target(&run);
    if (status == EXIT_SUCCESS)
        status = call_open(call, DB_CREATE);
    AUTO_CLOSE int signals = signals_open(true);
    if (status == EXIT_SUCCESS)
        status = create(&run);
    if (status != EXIT_SUCCESS)
        return status;

    status = supervise(&run, signals);
    if (control_end_abandoned(&call->control, &run.campaign, &error) < 0)
        log_warning("%s", error.message);
    return conclude(&run, status);
}
