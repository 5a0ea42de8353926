/* fuzz-measure(8): measure the coverage of targets' corpora, record it, and keep a report. */
#include <inttypes.h>
#include <sys/stat.h>

#include "base/signals.h"
#include "base/text.h"
#include "budget/budget.h"
#include "campaign/resolve.h"
#include "config/options.h"
#include "host/home.h"
#include "host/identity.h"
#include "keep.h"
#include "process/child.h"
#include "state/layout.h"
#include "state/staging.h"
#include "task.h"

/* The corpus of a campaign that ended before this may well have been changed by something else. */
#define ENDED_LATELY DAY

/* What --report says. */
typedef enum Refresh {
    REFRESH_CHANGED,
    REFRESH_ALWAYS,
    REFRESH_UNASKED,
} Refresh;

static const char *const refresh_names[REFRESH_UNASKED] = { "changed", "always" };

typedef struct Context {
    ConfigChoice choice;
    bool print;
    Refresh refresh;
    bool named; /* the user has chosen the campaigns */
    Config config;
    int signals;
} Context;

static const char help[] =
    "Usage: fuzz-measure [OPTION]... [TARGET|ID]...\n"
    "Measure what the corpus of each running campaign covers, record it, and keep a report.\n"
    "\n"
    "      --events         print the events, and record nothing\n"
    "      --report WHEN    only bring the reports up to date: 'always', or if 'changed'\n" CLI_CONFIG_HELP
        CLI_STANDARD_HELP;

static void context_done(Context *context) {
    config_done(&context->config);
    closep(&context->signals);
}

static int options_parse(int argc, char **argv, Context *context) {
    enum {
        OPTION_EVENTS = OPTION_FIRST,
        OPTION_REPORT,
    };
    static const struct option table[] = {
        { "events", no_argument, NULL, OPTION_EVENTS },
        { "report", required_argument, NULL, OPTION_REPORT },
        CLI_CONFIG_OPTIONS,
        CLI_STANDARD_OPTIONS,
    };

    for (int option; (option = cli_next_option(argc, argv, ":h", table)) != -1;)
        if (option == OPTION_EVENTS)
            context->print = true;
        else if (option == OPTION_REPORT) {
            const int found = name_lookup(refresh_names, ARRAY_SIZE(refresh_names), optarg);
            if (found < 0)
                return cli_usage("--report cannot be '%s'; write changed or always", optarg);
            context->refresh = (Refresh) found;
        } else if (!cli_config_option(option, &context->choice))
            return cli_standard_option(option, help);
    if (context->print && context->refresh != REFRESH_UNASKED)
        return cli_usage("--events keeps no report, so it does not go with --report");
    context->named = optind < argc;
    return CLI_CONTINUE;
}

static int record(const Context *context, const Buffer *lines, Error *error) {
    CLEANUP(strv_done) Strv argv = { 0 };

    if (context->print) {
        (void) fputs(lines->data, stdout);
        return 0;
    }
    strv_take(&argv, process_sibling("campaign-db"));
    strv_add(&argv, "ingest");
    cli_config_forward(&context->choice, &argv);
    const ChildEnd end = child_run(&(ChildOptions){ .spawn.argv = &argv, .input = lines });
    return child_check(end, "campaign-db ingest", error);
}

/* A campaign that changes its variant, or has short turns, may seldom be running just when we look. */
static bool is_due(const Campaign *campaign) {
    if (campaign->started_at == ABSENT)
        return false;
    if (state_is_final(campaign->state))
        return campaign->measured_at < campaign->ended_at && time_now() - campaign->ended_at < ENDED_LATELY;
    if (campaign->state == STATE_QUEUED || campaign->state == STATE_PAUSED)
        return campaign->last_status_at > campaign->measured_at;
    return campaign->state != STATE_CRASHED;
}

static int find_first_run(Db *db, const char *target, int64_t *ret_time) {
    CLEANUP(campaign_list_done) CampaignList list = { 0 };

    const int r = campaign_list(db, &(CampaignFilter){ .target = target, .limit = ABSENT }, &list);
    *ret_time = list.count > 0 ? list.items[list.count - 1].created_at : ABSENT;
    return r;
}

static bool was_run_by_root(const Config *config, const Campaign *campaign) {
    AUTO_FREE char *directory = layout_campaign(config->state, campaign->id, "");
    struct stat st;
    return !campaign->supervised && lstat(directory, &st) == 0 && st.st_uid == 0;
}

/* Root measures as the user of the system's units. It uses its own rights only for a target that is closed to
 * that user, and that has had them before. */
static int run_as_owner(const Context *context, const Task *task, Buffer *events, Error *error) {
    CLEANUP(identity_done) Identity identity = identity_of(&context->choice);

    if (task->keeps_report)
        state_directory_prepare(task->config);
    int r = identity_enter(&identity, error);
    /* A measurement that was killed has left its copies there, and budgetd may never run. */
    if (r == 0 && task->keeps_report)
        staging_sweep(task->config->state);
    r = r ?: task_run(task, events, error);
    if (r != -EACCES || identity.kind != IDENTITY_OTHER || events->size > 0 ||
        !was_run_by_root(task->config, task->campaign))
        return r;
    identity_leave(&identity);
    return task_run(task, events, error);
}

static int measure_target(const Context *context, Db *db, const Campaign *campaign, const Target *target,
                          Error *error) {
    CLEANUP(buffer_done) Buffer events = { 0 };
    const bool for_report = context->refresh != REFRESH_UNASKED;
    Task task = { .config = &context->config,
                  .target = target,
                  .campaign = campaign,
                  .signals = context->signals,
                  .keeps_report = !context->print,
                  .if_changed = context->refresh == REFRESH_CHANGED,
                  .is_quiet = for_report };

    if (!engine_of(target)->has_sancov)
        return error_set(error, -ENOTSUP,
                         "the engine %s has no sancov tables; only libFuzzer's and AFL++'s builds have them",
                         engine_name(target->engine));
    int r = find_first_run(db, target->name, &task.first_run);
    if (r < 0)
        return error_set(error, r, "%s", db_message(db));
    r = run_as_owner(context, &task, &events, error);
    /* A look at the report is not to rewrite the figures with which a campaign has ended. */
    if (events.size == 0 || (for_report && !is_due(campaign)))
        return r;
    return record(context, &events, error) ?: r;
}

static int measure_word(const Context *context, Db *db, const char *word, Error *error) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    CLEANUP(target_done) Target target = { 0 };

    int r = campaign_get_by_word(db, word, &campaign);
    if (r < 0 && (r != -ENOENT || context->print || !target_name_is_valid(word)))
        return error_set(error, r, "%s", db_message(db));
    /* It may have been measured or paused while the campaigns before it were. */
    if (!context->named && !is_due(&campaign))
        return 0;

    AUTO_FREE char *id = r == 0 ? xasprintf("%" PRId64, campaign.id) : NULL;
    r = campaign_resolve(&context->config, db, id ?: word, &campaign, &target, error);
    if (r == 0 && (context->named || engine_of(&target)->has_sancov))
        r = measure_target(context, db, &campaign, &target, error);
    else if (r == -ENOENT && !context->named && state_is_final(campaign.state))
        r = 0;
    if (r >= 0)
        return 0;
    if (id)
        error_format(error, r, "cannot measure campaign %s, of %s: %s", id, campaign.target, error->message);
    else
        error_format(error, r, "cannot measure %s: %s", word, error->message);
    /* Its build may be gone by now, or closed to us. That is not to fail the timer's unit for a day. */
    if (r == -EINTR || context->named || !(state_is_final(campaign.state) || campaign.state == STATE_PAUSED))
        return r;
    log_warning("%s", error->message);
    return 0;
}

static int run(Context *context, char **arguments) {
    CLEANUP(campaign_list_done) CampaignList current = { 0 };
    CLEANUP(strv_done) Strv words = { 0 };
    AUTO_DB Db *db = NULL;
    Error error;

    int status = cli_config_load(&context->choice, &context->config);
    if (status != EXIT_SUCCESS)
        return status;
    if (db_open(context->config.state, DB_READ, &db, &error) < 0)
        return cli_fail(EXIT_FAILURE, "%s", error.message);
    if (!context->print && !context->named)
        keep_prune(&context->config, db);
    if (!context->named && budget_helpers(&context->config) > 0 && campaign_list_current(db, &current) < 0)
        return cli_fail(EXIT_FAILURE, "%s", db_message(db));
    LIST_FOREACH (campaign, &current)
        strv_addf(&words, "%" PRId64, campaign->id);
    strv_add_array(&words, (const char *const *) arguments);

    context->signals = signals_open(true);
    STRV_FOREACH (word, &words) {
        const int r = measure_word(context, db, word, &error);
        if (r < 0)
            status = cli_fail(EXIT_FAILURE, "%s", error.message);
        if (r == -EINTR)
            break;
    }
    return status;
}

int main(int argc, char **argv) {
    CLEANUP(context_done) Context context = { .refresh = REFRESH_UNASKED, .signals = -1 };
    const int status = options_parse(argc, argv, &context);
    return cli_exit(status == CLI_CONTINUE ? run(&context, argv + optind) : status);
}
