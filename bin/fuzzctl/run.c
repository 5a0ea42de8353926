/* Campaigns in the foreground: one, or one after another for a folder of fuzzers. */
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "base/bell.h"
#include "base/file.h"
#include "base/path.h"
#include "base/signals.h"
#include "base/text.h"
#include "campaign/describe.h"
#include "cli/output.h"
#include "config/entries.h"
#include "gate.h"
#include "health/stop-note.h"
#include "inherited.h"
#include "pipeline.h"
#include "run-report.h"
#include "state/layout.h"
#include "target/runners.h"

/* How often a line goes to a log, which cannot be redrawn. */
#define LOG_INTERVAL MINUTE
#define TRIAGE_TIMEOUT (2 * MINUTE)
#define GATE_TRIAGE_TIMEOUT (10 * MINUTE)
#define GATE_INTERVAL SECOND

enum {
    LOOK_INTERVAL_MSEC = 250
};

typedef struct Foreground {
    Call *call;
    Target target;
    Strv command; /* of a target that no source lists */
    Settings overrides;
    int64_t until;
    Gate *gate; /* or NULL */
    Campaign campaign;
    int bell;
    bool is_stopped; /* by the user */
} Foreground;

static void foreground_done(Foreground *run) {
    target_done(&run->target);
    strv_done(&run->command);
    settings_done(&run->overrides);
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

static int find_target(Foreground *run, const char *word) {
    const Call *call = run->call;
    struct stat st;
    Error error;

    int r = strchr(word, '/') ? -ENOENT : target_find(&call->config, word, &run->target, &error);
    if (r == 0 && call->arguments.count > 1)
        return cli_usage("%s is a configured target, and takes no arguments here", word);
    if (r < 0 && (strchr(word, '/') || (stat(word, &st) == 0 && S_ISREG(st.st_mode)))) {
        strv_add(&run->command, word);
        strv_add_array(&run->command, (const char *const *) call->arguments.items + 1);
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
    Settings *overrides = &run->overrides;
    const Settings *settings = &run->target.settings;
    /* Another container may have had our process id, and have left its campaign live. */
    AUTO_FREE char *instance =
        xasprintf("%s:run.%" PRIx64, run->target.name, (uint64_t) (time_now() + getpid()) % 0x10000000);
    Error error = { "" };
    int64_t id = ABSENT;

    /* A gate fuzzes on past the bugs that are not the change's fault. */
    if (run->gate)
        overrides->keep_going = true;
    /* In the foreground the campaign ends at its first finding, unless the user has asked for retries. */
    const bool keep_going = overrides->keep_going != ABSENT ? overrides->keep_going : settings->keep_going;
    if (!keep_going && overrides->retries == ABSENT && call->config.defaults.retries == ABSENT &&
        settings->retries == settings_defaults().retries)
        overrides->retries = 0;

    const QueueOptions options = { overrides, run->until, instance, &run->command };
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

/* A gate that has failed ends the campaign, unless the user has asked to keep going. */
static bool gate_ends_run(Foreground *run, int64_t *next_look) {
    if (!run->gate || time_monotonic() < *next_look)
        return false;
    const int r = gate_look(run->gate, &run->campaign);
    *next_look = time_monotonic() + GATE_INTERVAL;
    run->is_stopped |= r == -ECANCELED;
    return r < 0 || (r > 0 && run->call->overrides.keep_going != true);
}

/* A repaired database still has our campaign, and an emptied one does not. */
static int follow_database(Foreground *run) {
    const Call *call = run->call;
    if (db_reopen(call->control.db) < 0)
        return call_fail(call);
    if (campaign_get_by_instance(call->control.db, run->campaign.instance, &run->campaign) < 0)
        return cli_fail(EXIT_FAILURE, "%s has been emptied, and the campaign with it", call->config.state);
    return EXIT_SUCCESS;
}

static int supervise(Foreground *run, int signals) {
    const Call *call = run->call;
    CLEANUP(pipeline_close) Pipeline pipeline = { .pipe = { -1, -1 } };
    int64_t next_line = time_monotonic() + 5 * SECOND, next_look = 0;

    if (pipeline_open(&pipeline, call, run->campaign.instance, &run->command) < 0)
        return cli_fail(EXIT_FAILURE, "cannot make a pipe: %m");
    while (pipeline_restart_ended(&pipeline)) {
        const bool is_asked = signals_wait_stop(signals, LOOK_INTERVAL_MSEC);
        run->is_stopped |= is_asked;
        /* If the request cannot be stored, closing the pipeline stops the launcher. */
        if ((is_asked || gate_ends_run(run, &next_look)) &&
            campaign_request(call->control.db, run->campaign.id, REQUEST_STOP, call->actor) < 0)
            return call_fail(call);
        if (stop_note_exists(&call->config, run->campaign.instance))
            return cli_fail(EXIT_FAILURE, "the campaign has been stopped without its database");
        if (db_is_gone(call->control.db) && follow_database(run) != EXIT_SUCCESS)
            return EXIT_FAILURE;
        if (campaign_get(call->control.db, run->campaign.id, &run->campaign) == 0)
            show_progress(&run->campaign, &next_line);
    }
    (void) campaign_get(call->control.db, run->campaign.id, &run->campaign);
    if (cli_is_terminal(STDERR_FILENO) && run->campaign.crash_count > 0)
        cli_progress("triaging what was found; Ctrl-C leaves that to 'fuzzctl triage'");
    run->is_stopped |= run->campaign.exit_reason == REASON_STOPPED && !(run->gate && run->gate->has_failed);
    if (!run->is_stopped)
        run->is_stopped = !pipeline_finish(
            &pipeline, signals, time_monotonic() + (run->gate ? GATE_TRIAGE_TIMEOUT : TRIAGE_TIMEOUT));
    cli_progress(NULL);
    return pipeline.launch_status;
}

static int conclude(Foreground *run, int status) {
    const Call *call = run->call;
    CLEANUP(summary_done) Summary summary = { 0 };

    if (summary_load(call->control.db, run->campaign.instance, &summary) < 0)
        return call_fail(call);
    AUTO_JSON json_t *object = call->json ? summary_to_json(&summary) : NULL;
    if (!object && summary.campaign.exit_reason != REASON_START_FAILED)
        run_report(call, &run->target, &summary);

    int verdict = summary_has_finding(&summary) ? EXIT_FAILURE : EXIT_SUCCESS;
    if (run->gate)
        verdict = gate_conclude(run->gate, &summary, object);
    if (run->gate && gate_is_hardly_tested(&summary))
        status = EXIT_SUCCESS;
    if (object)
        output_json(TAKE(object));
    (void) fflush(stdout);
    return status ?: verdict;
}

static int run_one(Foreground *run, int signals) {
    Error error;

    if (target_program(&run->target))
        inherited_variables(target_program(&run->target), &run->target.settings.env, &run->overrides.env);
    int status = run->gate ? gate_begin(run->gate, &run->target, &run->overrides.env) : EXIT_SUCCESS;
    status = status ?: create(run);
    if (status != EXIT_SUCCESS)
        return status;

    status = supervise(run, signals);
    if (control_end_abandoned(&run->call->control, &run->campaign, &error) < 0)
        log_warning("%s", error.message);
    return conclude(run, status);
}

static bool has_own_end(const Strv *arguments) {
    STRV_FOREACH (word, arguments)
        if (startswith(word, "-runs=") || startswith(word, "-max_total_time="))
            return true;
    return false;
}

/* Adds the paths of the fuzzers in the folder that the first argument names, if it names one. */
static int list_folder(const Call *call, Strv *fuzzers) {
    AUTO_FREE char *path = path_absolute(call->arguments.items[0]), *kind = xstrdup("directory");
    CLEANUP(target_list_done) TargetList list = { 0 };
    CLEANUP(target_done) Target named = { 0 };
    struct stat st;
    Error error;

    if (stat(path, &st) < 0 || !S_ISDIR(st.st_mode) ||
        (!strchr(call->arguments.items[0], '/') &&
         target_find(&call->config, call->arguments.items[0], &named, &error) == 0))
        return EXIT_SUCCESS;
    if (target_list_source(&call->config, &(SourceConfig){ .origin = path, .kind = kind, .path = path },
                           &list, &error) < 0)
        return cli_fail(EXIT_CONFIG, "%s", error.message);
    if (list.count == 0)
        return cli_fail(EXIT_CONFIG, "%s holds no fuzzer; build them there, and make them executable", path);
    STRV_FOREACH (warning, &list.warnings)
        log_warning("%s", warning);
    LIST_FOREACH (target, &list)
        strv_add(fuzzers, target_program(target));

    const bool has_end = call->overrides.duration != ABSENT || call->until != ABSENT ||
                         call->config.defaults.duration != ABSENT || has_own_end(&call->arguments);
    return has_end ? EXIT_SUCCESS : cli_usage("a folder needs --for or --until, to share among its fuzzers");
}

/* Each gets an equal part of the time that is left, so what one does not use goes to those after it. */
static int run_each(Call *call, const Strv *words, bool is_folder) {
    CLEANUP(gate_done) Gate gate = { 0 };
    AUTO_CLOSE int signals = signals_open(true);
    int64_t time_left = call->overrides.duration;
    int worst = EXIT_SUCCESS;

    gate.signals = signals;
    for (size_t i = 0; i < words->count; i++) {
        CLEANUP(foreground_done) Foreground run = { .call = call,
                                                    .overrides = settings_empty(),
                                                    .until = call->until,
                                                    .gate = gate_is_wanted(call) ? &gate : NULL,
                                                    .bell = -1 };
        const int64_t sharers = (int64_t) (words->count - i);

        settings_overlay(&run.overrides, &call->overrides);
        if (is_folder && time_left != ABSENT)
            run.overrides.duration = MAX(time_left / sharers, SECOND);
        if (is_folder && call->until != ABSENT)
            run.until = time_now() + MAX((call->until - time_now()) / sharers, SECOND);

        int status = find_target(&run, words->items[i]);
        if (status == EXIT_SUCCESS && !call->control.db) {
            status = call_open(call, DB_CREATE);
            if (status == EXIT_SUCCESS && run.gate)
                status = gate_open(&gate, call, is_folder);
            if (status != EXIT_SUCCESS)
                return status;
        }
        status = status ?: run_one(&run, signals);
        if (run.is_stopped && run.gate && sharers > 1)
            status =
                cli_fail(EXIT_FAILURE, "stopped before %s had its turn", path_basename(words->items[i + 1]));
        worst = MAX(worst, status);
        if (run.is_stopped)
            break;
        if (time_left != ABSENT)
            time_left = MAX(time_left - run.campaign.run_time, 0);
    }
    return worst;
}

int verb_run(Call *call) {
    CLEANUP(strv_done) Strv words = { 0 };

    if (call->arguments.count == 0)
        return cli_usage("run takes a target, or the path of a fuzzer or of a folder of them");
    const int status = load_config(call) ?: list_folder(call, &words);
    if (status != EXIT_SUCCESS)
        return status;

    const bool is_folder = words.count > 0;
    if (!is_folder)
        strv_add(&words, call->arguments.items[0]);
    return run_each(call, &words, is_folder);
}
