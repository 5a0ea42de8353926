#include <inttypes.h>

#include "campaign/describe.h"
#include "campaign/summary.h"
#include "cli/output.h"
#include "cli/table.h"
#include "db/measurement.h"
#include "differential/answer-table.h"
#include "verbs.h"

/* Of attempts and of crashes. */
enum {
    ROWS_SHOWN = 10
};

static void print_facts(const Campaign *c) {
    AUTO_FREE char *state = campaign_state_and_note(c), *who = actor_describe(c->started_by);

    output_line("Campaign %" PRId64 " of %s: %s", c->id, c->target, state);
    output_line("  started     %s %s", output_time(c->created_at).text, who);
    if (c->ended_at != ABSENT)
        output_line("  ended       %s", output_time(c->ended_at).text);
    output_line("  limits      %g CPUs, %s, priority %" PRId64, (double) c->millicores / 1000,
                format_size(c->memory).text, c->priority);
    output_line("  retries     %" PRId64 " of %" PRId64 " spent%s", c->retry_count, c->retries,
                c->keep_going ? ", none on findings" : "");
    output_line("  ran         %s, with %s of CPU time", format_duration(c->run_time).text,
                format_duration(c->cpu_time).text);
    output_line("  executions  %s, a mean of %s/s", output_number(c->executions).text,
                format_rate(campaign_mean_rate(c)).text);
    output_line("  coverage    %s edges, %s features, last grown %s", format_edges(c).text,
                output_number(c->features).text, format_age(c->last_find_at).text);
    if (c->coverage_variant && c->coverage_edges != ABSENT)
        output_line("              as the variant %s counts them", c->coverage_variant);
    if (edges_note(c))
        output_line("              %s", edges_note(c));
    if (c->measured_at != ABSENT)
        output_line("  measured    %s of %s edges, %s of %s functions, %s",
                    output_number(c->measured_edges).text, output_number(c->total_edges).text,
                    output_number(c->measured_functions).text, output_number(c->total_functions).text,
                    format_age(c->measured_at).text);
    if (c->unseen_counters > 0)
        output_line("              not counting %s of the engine's counters, which fuzz-cov cannot see",
                    output_number(c->unseen_counters).text);
    output_line("  corpus      %s inputs, %s", output_number(c->corpus_inputs).text,
                format_size(c->corpus_bytes).text);
    output_line("  memory      %s at most", format_size(MAX(c->peak_memory, c->peak_rss_bytes)).text);
    output_line("  findings    %" PRId64, c->crash_count);
}

static void print_yield(const Campaign *c, const YieldReport *report) {
    if (report->reason && c->yield >= 0)
        output_line("  yield       %s, %s", format_yield(c->yield).text, report->reason);
    else if (report->reason)
        output_line("  yield       %s", report->reason);
    if (c->portion >= 0)
        output_line("  share       %s of the budget's CPUs", format_portion(c->portion).text);
}

static void print_mode(const Attempt *build) {
    const char *of = build->variant ? " of the variant " : "";

    if (build->workers > 0)
        output_line("  mode        fork mode with %" PRId64 " worker%s, from attempt %" PRId64 "%s%s",
                    build->workers, build->workers == 1 ? "" : "s", build->number, of, build->variant ?: "");
    else if (build->workers == 0)
        output_line("  mode        one process, from attempt %" PRId64 "%s%s", build->number, of,
                    build->variant ?: "");
}

static void print_builds(const AttemptList *builds) {
    LIST_FOREACH (build, builds) {
        if (builds_first_like(builds, build) != build) {
            print_mode(build);
            continue;
        }
        output_line("  program     %s, from attempt %" PRId64, build->program, build->number);
        if (build->variant)
            output_line("              variant %s", build->variant);
        output_line("              %s", build->digest);
        if (build->revision)
            output_line("              revision %s", build->revision);
        if (build->modules)
            output_line("              modules %s", build->modules);
        if (build->build_args[1] != '}')
            output_line("              built with %s", build->build_args);
    }
}

static void print_modules(const Campaign *campaign) {
    AUTO_JSON json_t *answer_counts =
        campaign->module_shares ? json_loads(campaign->module_shares, 0, NULL) : NULL;
    CLEANUP(strv_done) Strv loaded = { 0 };

    json_parse_strv(campaign->loaded_modules, &loaded);
    AUTO_FREE char *names = strv_join(&loaded, ", ");
    if (campaign->loaded_modules)
        output_line("  loaded      %s", loaded.count > 0 ? names : "no module");
    if (answer_counts) {
        (void) printf("\nOn a sample of the corpus, %s:\n", format_age(campaign->surveyed_at).text);
        answer_table_print(answer_counts);
    }
}

static void add_levers(Table *table, const Attempt *attempt) {
    CLEANUP(strv_done) Strv names = { 0 };

    json_parse_strv(attempt->levers, &names);
    AUTO_FREE char *text = strv_join(&names, ",");
    table_add(table, text);
}

static void print_attempts(const Summary *summary) {
    const AttemptList *attempts = &summary->attempts;
    AUTO_FREE char *variants = builds_variant_names(&summary->builds);
    const bool may_have_levers = summary->campaign.trend != TREND_NONE;
    const char *levers_heading = may_have_levers ? " LEVERS" : "";
    AUTO_FREE char *headings = xasprintf("ATTEMPT%s%s [STARTED] [ENDED] STATUS REASON DETAIL",
                                         variants ? " VARIANT" : "", levers_heading);
    CLEANUP(table_done) Table table = table_new(headings);

    for (size_t i = attempts->count - MIN(attempts->count, ROWS_SHOWN); i < attempts->count; i++) {
        const Attempt *attempt = &attempts->items[i];
        table_add(&table, output_number(attempt->number).text);
        if (variants)
            table_add(&table, attempt->variant);
        if (may_have_levers)
            add_levers(&table, attempt);
        table_add(&table, output_time(attempt->started_at).text);
        table_add(&table, output_time(attempt->ended_at).text);
        table_add(&table, output_number(attempt->exit_status).text);
        table_add(&table, reason_names[attempt->reason]);
        table_add(&table, attempt->detail);
    }
    (void) putchar('\n');
    table_print(&table);
}

static void print_crashes(const CrashList *crashes) {
    CLEANUP(table_done) Table table = table_new("KIND FOUND PATH");

    for (size_t i = MIN(crashes->count, ROWS_SHOWN); i-- > 0;) {
        table_add(&table, crashes->items[i].kind);
        table_add(&table, output_time(crashes->items[i].discovered_at).text);
        table_add(&table, crashes->items[i].kept ? crashes->items[i].path : "(one of many, not kept)");
    }
    (void) putchar('\n');
    table_print(&table);
}

static int print_json(const Call *call, const Summary *summary) {
    CLEANUP(measurement_list_done) MeasurementList measurements = { 0 };
    if (measurement_list(call->db, summary->campaign.id, &measurements) < 0)
        return call_fail(call);

    json_t *object = summary_to_json(summary), *array = must_have(json_array());
    LIST_FOREACH (measurement, &measurements)
        (void) json_array_append_new(array, measurement_to_json(measurement));
    (void) json_object_set_new(object, "measurements", array);
    output_json(object);
    return EXIT_SUCCESS;
}

int verb_show(Call *call) {
    CLEANUP(summary_done) Summary summary = { 0 };

    if (summary_load(call->db, call->arguments[0], &summary) < 0)
        return call_fail(call);
    if (call->json)
        return print_json(call, &summary);

    print_facts(&summary.campaign);
    print_yield(&summary.campaign, &summary.yield);
    print_builds(&summary.builds);
    print_modules(&summary.campaign);
    credits_print(&summary.yield.credits);
    if (summary.attempts.count > 0)
        print_attempts(&summary);
    if (summary.crashes.count > 0)
        print_crashes(&summary.crashes);
    if (summary.failures.count > 0) {
        (void) puts("\nThe latest report:");
        output_foreign("  ", summary.failures.items[summary.failures.count - 1].report ?: "");
    }
    return EXIT_SUCCESS;
}
