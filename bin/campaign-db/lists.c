/* The verbs that print a row for each thing. */
#include "base/text.h"
#include "campaign/describe.h"
#include "campaign/summary.h"
#include "cli/output.h"
#include "cli/table.h"
#include "db/change.h"
#include "db/round.h"
#include "verbs.h"

enum {
    HISTORY_ROWS = 20
};

int call_check_target(const Call *call, const char *target) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    CLEANUP(crash_list_done) CrashList crashes = { 0 };

    const int r = target ? crash_list(call->db, &(CrashFilter){ ABSENT, target, 1 }, &crashes) : 0;
    return r < 0 || !target || crashes.count > 0 ? r : campaign_get_by_target(call->db, target, &campaign);
}

static void add_figures(Table *table, const Campaign *campaign) {
    table_add(table, output_time(campaign->started_at).text);
    table_add(table, format_duration(campaign->run_time).text);
    table_add(table, format_count(campaign->executions).text);
    table_add(table, output_number(campaign->coverage_edges).text);
    table_add(table, output_number(campaign->crash_count).text);
}

int verb_list(Call *call) {
    const CampaignFilter filter = { call->arguments[0] ?: call->target, call->state, call->limit };
    CLEANUP(table_done) Table table = table_new("ID TARGET STATE STARTED RAN EXECUTIONS EDGES FINDINGS NOTE");
    CLEANUP(campaign_list_done) CampaignList campaigns = { 0 };

    if (call_check_target(call, filter.target) < 0 || campaign_list(call->db, &filter, &campaigns) < 0)
        return call_fail(call);
    LIST_FOREACH (campaign, &campaigns) {
        if (call->json) {
            output_json(campaign_to_json(campaign));
            continue;
        }
        AUTO_FREE char *note = campaign_note(campaign);
        table_add(&table, output_number(campaign->id).text);
        table_add(&table, campaign->target);
        table_add(&table, state_names[campaign->state]);
        add_figures(&table, campaign);
        table_add(&table, note);
    }
    if (!call->json)
        table_print(&table);
    return EXIT_SUCCESS;
}

static void add_fraction(Table *table, int64_t part, int64_t whole) {
    if (part == ABSENT || whole == ABSENT)
        table_add(table, output_number(part).text);
    else
        table_addf(table, "%s/%s", output_number(part).text, output_number(whole).text);
}

static void add_measured_edges(Table *table, const Campaign *campaign) {
    if (campaign->unseen_counters > 0)
        table_addf(table, "%s/%s+%s", output_number(campaign->measured_edges).text,
                   output_number(campaign->total_edges).text, output_number(campaign->unseen_counters).text);
    else
        add_fraction(table, campaign->measured_edges, campaign->total_edges);
}

static void add_history_row(Table *table, const Campaign *campaign, const AttemptList *builds) {
    const Attempt *last = builds->count > 0 ? &builds->items[builds->count - 1] : NULL;
    const char *digest = last ? last->digest : "";
    const char *changed = builds_have_changed(builds) ? "+" : "";
    AUTO_FREE char *variants = builds_variant_names(builds);
    CLEANUP(strv_done) Strv loaded = { 0 };

    json_parse_strv(campaign->loaded_modules, &loaded);
    AUTO_FREE char *names = strv_join(&loaded, ",");
    table_add(table, output_number(campaign->id).text);
    table_add(table, state_is_final(campaign->state) ? reason_names[campaign->exit_reason]
                                                     : state_names[campaign->state]);
    add_figures(table, campaign);
    table_add(table, format_rate(campaign_mean_rate(campaign)).text);
    table_add(table, output_number(campaign->corpus_inputs).text);
    add_measured_edges(table, campaign);
    add_fraction(table, campaign->measured_functions, campaign->total_functions);
    if (variants)
        table_addf(table, "%s%s", variants, changed);
    else
        table_addf(table, "%.12s%s", startswith(digest, "sha256:") ?: digest, changed);
    table_add(table, format_revision(last ? last->revision : NULL).text);
    table_add(table, loaded.count == 0 && last ? last->modules : names);
}

static void output_with_kind(json_t *object, const char *kind) {
    json_put_text(object, "kind", kind);
    output_json(object);
}

static void print_rounds(const RoundRunList *rounds) {
    CLEANUP(table_done) Table table =
        table_new("ROUND PROJECT STARTED RAN EXECUTIONS EDGES CRASHES TIMEOUTS CORPUS NEW COMMIT REF");

    LIST_FOREACH (run, rounds) {
        table_add(&table, output_number(run->round_id).text);
        table_add(&table, run->project);
        table_add(&table, output_time(run->started_at).text);
        table_add(&table, format_duration(run->run_time).text);
        table_add(&table, format_count(run->executions).text);
        add_fraction(&table, run->coverage_edges, run->total_edges);
        table_add(&table, output_number(run->crashes).text);
        table_add(&table, output_number(run->timeouts).text);
        table_add(&table, output_number(run->corpus_inputs).text);
        table_add(&table, output_number(run->new_inputs).text);
        table_addf(&table, "%.12s", run->revision ?: "");
        table_add(&table, run->ref);
    }
    table_print(&table);
}

int verb_history(Call *call) {
    const CampaignFilter filter = { call->arguments[0], NULL,
                                    call->limit != ABSENT ? call->limit : HISTORY_ROWS };
    CLEANUP(table_done) Table table =
        table_new("ID OUTCOME STARTED RAN EXECUTIONS EDGES FINDINGS MEAN/S CORPUS "
                  "MEASURED FUNCTIONS BUILD REVISION MODULES");
    CLEANUP(campaign_list_done) CampaignList campaigns = { 0 };
    CLEANUP(round_run_list_done) RoundRunList rounds = { 0 };

    if (round_run_list(call->db, filter.target, filter.limit, &rounds) < 0 ||
        (rounds.count == 0 && call_check_target(call, filter.target) < 0) ||
        campaign_list(call->db, &filter, &campaigns) < 0)
        return call_fail(call);
    LIST_FOREACH (campaign, &campaigns) {
        CLEANUP(attempt_list_done) AttemptList builds = { 0 };
        if (attempt_list_distinct(call->db, campaign->id, &builds) < 0)
            return call_fail(call);
        if (call->json)
            output_with_kind(campaign_with_builds_to_json(campaign, &builds), "campaign");
        else
            add_history_row(&table, campaign, &builds);
    }
    if (call->json) {
        LIST_FOREACH (run, &rounds)
            output_with_kind(round_run_to_json(run), "round");
        return EXIT_SUCCESS;
    }
    if (campaigns.count > 0 || rounds.count == 0)
        table_print(&table);
    if (campaigns.count > 0 && rounds.count > 0)
        (void) putchar('\n');
    if (rounds.count > 0)
        print_rounds(&rounds);
    return EXIT_SUCCESS;
}

int verb_crashes(Call *call) {
    CrashFilter filter = { call->campaign_id, call->target, call->limit };
    CLEANUP(table_done) Table table = table_new("TARGET CAMPAIGN KIND FOUND SIZE TRIAGE PATH");
    CLEANUP(crash_list_done) CrashList crashes = { 0 };

    if (call->arguments[0] && parse_integer(call->arguments[0], 0, INT64_MAX, &filter.campaign_id) < 0)
        filter.target = call->arguments[0];
    const int r = filter.campaign_id != ABSENT ? campaign_exists(call->db, filter.campaign_id)
                                               : call_check_target(call, filter.target);
    if (r < 0 || crash_list(call->db, &filter, &crashes) < 0)
        return call_fail(call);

    LIST_FOREACH (crash, &crashes) {
        if (call->json) {
            output_json(crash_to_json(crash));
            continue;
        }
        table_add(&table, crash->target);
        table_add(&table, output_number(crash->campaign_id).text);
        table_add(&table, crash->kind);
        table_add(&table, output_time(crash->discovered_at).text);
        table_add(&table, format_size(crash->size).text);
        if (crash->bug_id != ABSENT)
            table_addf(&table, "bug %s", output_number(crash->bug_id).text);
        else
            table_add(&table, crash->verdict ?: crash->problem);
        table_add(&table, crash->kept ? crash->path : "(one of many, not kept)");
    }
    if (!call->json)
        table_print(&table);
    return EXIT_SUCCESS;
}

int verb_events(Call *call) {
    CLEANUP(table_done) Table table = table_new("TIME STATE REASON BY");
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    CLEANUP(change_list_done) ChangeList changes = { 0 };

    if (campaign_get_by_word(call->db, call->arguments[0], &campaign) < 0 ||
        change_list(call->db, campaign.id, &changes) < 0)
        return call_fail(call);
    LIST_FOREACH (change, &changes) {
        if (call->json)
            output_json(change_to_event(change));
        table_add(&table, output_time(change->time).text);
        table_add(&table, state_names[change->state]);
        table_add(&table, reason_names[change->reason]);
        table_add(&table, change->actor);
    }
    if (!call->json)
        table_print(&table);
    return EXIT_SUCCESS;
}
