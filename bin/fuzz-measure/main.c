/* fuzz-measure(8): measure the coverage of campaigns' corpora, and record it. */
#include <inttypes.h>

#include "base/file.h"
#include "base/path.h"
#include "base/signals.h"
#include "budget/budget.h"
#include "campaign/resolve.h"
#include "config/options.h"
#include "event/event.h"
#include "measure.h"
#include "process/child.h"
#include "state/staging.h"
#include "target/variant.h"

/* This many fit in an event, even with the longest names and every byte escaped. */
enum {
    FUNCTIONS_FOR_EACH_EVENT = 80
};

typedef struct Context {
    ConfigChoice choice;
    bool print;
    bool named; /* the user has chosen the campaigns */
    Config config;
    int signals;
} Context;

static const char help[] =
    "Usage: fuzz-measure [OPTION]... [TARGET|ID]...\n"
    "Measure what the corpus of each running campaign covers, and record it.\n"
    "\n"
    "      --events         print the events, and record nothing\n" CLI_CONFIG_HELP CLI_STANDARD_HELP;

static void context_done(Context *context) {
    config_done(&context->config);
    closep(&context->signals);
}

static int options_parse(int argc, char **argv, Context *context) {
    static const struct option table[] = {
        { "events", no_argument, NULL, OPTION_FIRST },
        CLI_CONFIG_OPTIONS,
        CLI_STANDARD_OPTIONS,
    };

    for (int option; (option = cli_next_option(argc, argv, ":h", table)) != -1;)
        if (option == OPTION_FIRST)
            context->print = true;
        else if (!cli_config_option(option, &context->choice))
            return cli_standard_option(option, help);
    context->named = optind < argc;
    return CLI_CONTINUE;
}

static void format_events(const Campaign *campaign, int64_t time, const CorpusCoverage *coverage,
                          Buffer *lines) {
    AUTO_JSON json_t *event =
        event_new("coverage", time, &(EventOrigin){ campaign->target, campaign->id, ABSENT });
    const size_t count = json_array_size(coverage->reached);
    size_t next = 0;

    json_put_count(event, "measured_edges", json_get_count(coverage->summary, "measured_edges"));
    json_put_count(event, "total_edges", json_get_count(coverage->summary, "total_edges"));
    json_put_count(event, "unseen_counters", json_get_count(coverage->summary, "unseen_counters"));
    json_put_count(event, "measured_functions", coverage->reached_functions);
    json_put_count(event, "total_functions", coverage->total_functions);
    json_put_count(event, "measured_inputs", json_get_count(coverage->summary, "measured_inputs"));
    json_put_count(event, "failed_inputs", json_get_count(coverage->summary, "failed_inputs"));
    do {
        AUTO_JSON json_t *part = must_have(json_array());
        while (next < count && json_array_size(part) < FUNCTIONS_FOR_EACH_EVENT)
            (void) json_array_append(part, json_array_get(coverage->reached, next++));
        if (coverage->reached) {
            (void) json_object_set(event, "functions", part);
            (void) json_object_set_new(event, "more", json_boolean(next < count));
        }
        AUTO_FREE char *line = json_format(event);
        buffer_printf(lines, "%s\n", line);
    } while (next < count);
}

static int record(const Context *context, const Buffer *lines, Error *error) {
    CLEANUP(strv_done) Strv argv = { 0 };

    strv_take(&argv, process_sibling("campaign-db"));
    strv_add(&argv, "ingest");
    cli_config_forward(&context->choice, &argv);
    const ChildEnd end = child_run(&(ChildOptions){ .spawn.argv = &argv, .input = lines });
    return child_check(end, "campaign-db ingest", error);
}

/* The main variant is measured, whichever the campaign runs. Another takes its place only while it has a
 * problem, and the figures are then of that one. */
static void warn_of_variants(const Target *target) {
    for (size_t i = 1; i < target_variant_count(target); i++) {
        const Target *other = target_variant_at(target, i);
        if (other->problem)
            log_warning("%s: measuring the variant %s; %s cannot run: %s", target->name, target->variant,
                        other->variant, other->problem);
    }
}

static int measure_target(const Context *context, const Campaign *campaign, const Target *target,
                          Error *error) {
    CLEANUP(staging_done) Staging staging = { 0 };
    CLEANUP(coverage_done) CorpusCoverage coverage = { 0 };
    CLEANUP(buffer_done) Buffer lines = { 0 };
    const int64_t time = time_now(), helpers = budget_helpers(&context->config);

    int r = staging_open_as_reader(context->config.state, "replay", &staging);
    if (r < 0)
        return error_set(error, r, "cannot make a directory in %s: %m", context->config.state);
    CLEANUP(run_done) Run run =
        run_new(&context->config, target->name, xstrdup(path_basename(staging.path)), xstrdup(staging.path));
    run.target = target;
    run.engine = engine_of(target);
    run.lenient = !campaign->supervised;
    run.replay_millicores = MIN(helpers, target->settings.millicores);

    warn_of_variants(target);
    r = measure_run(&run, context->signals, &coverage, error);
    STRV_FOREACH (warning, &run.warnings)
        log_warning("%s: %s", target->name, warning);
    if (r < 0)
        return r;
    format_events(campaign, time, &coverage, &lines);
    if (!context->print)
        return record(context, &lines, error);
    (void) fputs(lines.data, stdout);
    return 0;
}

/* A campaign that changes its variant, or has short turns, may seldom be running just when we look. */
static bool is_due(const Campaign *campaign) {
    if (campaign->state == STATE_QUEUED)
        return campaign->trend != TREND_NONE && campaign->last_status_at > campaign->measured_at;
    return campaign->state == STATE_RUNNING ||
           (campaign->started_at != ABSENT &&
            (campaign->state == STATE_RESTARTING || campaign->state == STATE_STARTING));
}

static int measure_campaign(const Context *context, Db *db, const char *word, Error *error) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    CLEANUP(target_done) Target target = { 0 };

    int r = campaign_get_by_word(db, word, &campaign);
    if (r < 0)
        return error_set(error, r, "%s", db_message(db));
    /* It may have stopped while the campaigns before it were measured. */
    if (!context->named && !is_due(&campaign))
        return 0;
    AUTO_FREE char *id = xasprintf("%" PRId64, campaign.id);
    r = campaign_resolve(&context->config, db, id, &campaign, &target, error);
    if (r == 0 && engine_of(&target)->has_sancov)
        r = measure_target(context, &campaign, &target, error);
    else if (r == 0 && context->named)
        r = error_set(error, -ENOTSUP, "the engine %s has no sancov tables", engine_name(target.engine));
    return r < 0 ? error_set(error, r, "cannot measure campaign %s, of %s: %s", id, campaign.target,
                             error->message)
                 : 0;
}

static int run(Context *context, char **arguments) {
    CLEANUP(campaign_list_done) CampaignList live = { 0 };
    CLEANUP(strv_done) Strv words = { 0 };
    AUTO_DB Db *db = NULL;
    Error error;

    int status = cli_config_load(&context->choice, &context->config);
    if (status != EXIT_SUCCESS || (!context->named && budget_helpers(&context->config) == 0))
        return status;
    if (db_open(context->config.state, DB_READ, &db, &error) < 0)
        return cli_fail(EXIT_FAILURE, "%s", error.message);
    if (!context->named && campaign_list_live(db, &live) < 0)
        return cli_fail(EXIT_FAILURE, "%s", db_message(db));
    LIST_FOREACH (campaign, &live)
        strv_addf(&words, "%" PRId64, campaign->id);
    strv_add_array(&words, (const char *const *) arguments);

    context->signals = signals_open(true);
    STRV_FOREACH (word, &words) {
        const int r = measure_campaign(context, db, word, &error);
        if (r < 0)
            status = cli_fail(EXIT_FAILURE, "%s", error.message);
        if (r == -EINTR)
            break;
    }
    return status;
}

int main(int argc, char **argv) {
    CLEANUP(context_done) Context context = { .signals = -1 };
    const int status = options_parse(argc, argv, &context);
    return cli_exit(status == CLI_CONTINUE ? run(&context, argv + optind) : status);
}
