/* The verbs that print a row for each thing. */
#include "base/text.h"
#include "campaign/describe.h"
#include "campaign/summary.h"
#include "cli/output.h"
#include "cli/table.h"
#include "db/change.h"
#include "db/round.h"
#include "pager.h"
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
    table_add(table, format_edges(campaign).text);
    table_add_footnote(table, edges_note(campaign));
    table_add(table, output_number(campaign->crash_count).text);
}

/* Prints a campaign as JSON, or adds its row to the table. Returns the database's failure. */
typedef int CampaignPrinter(const Call *call, Table *table, const Campaign *campaign);

static int print_campaigns(const Call *call, CampaignFilter filter, Table *table, CampaignPrinter *print) {
    int r = 0;

    for (Pager pager = pager_new(filter.limit); r == 0 && pager.size > 0;) {
        CLEANUP(campaign_list_done) CampaignList campaigns = { 0 };
        filter.limit = pager.size;
        r = campaign_list_before(call->db, &filter, pager.last_id, &campaigns);
        LIST_FOREACH (campaign, &campaigns) {
            r = r ?: print(call, table, campaign);
            pager.last_id = campaign->id;
        }
        table_flush(table);
        pager_turn(&pager, campaigns.count);
    }
    return r;
}

static int end_list(const Call *call, const Table *table, int r) {
    if (r < 0)
        return call_fail(call);
    if (!call->json)
        table_print(table);
    return EXIT_SUCCESS;
}

static int print_campaign(const Call *call, Table *table, const Campaign *campaign) {
    if (call->json) {
        output_json(campaign_to_json(campaign));
        return 0;
    }
    AUTO_FREE char *note = campaign_note(campaign);
    table_add(table, output_number(campaign->id).text);
    table_add(table, campaign->target);
    table_add(table, state_names[campaign->state]); /* as --state takes it */
    add_figures(table, campaign);
    table_add(table, note);
    return 0;
}

int verb_list(Call *call) {
    const CampaignFilter filter = { call->arguments[0] ?: call->target, call->state, call->limit };
    CLEANUP(table_done) Table table =
        table_new("ID TARGET STATE [STARTED] RAN [EXECUTIONS] EDGES FINDINGS NOTE");

    const int r =
        call_check_target(call, filter.target) ?: print_campaigns(call, filter, &table, print_campaign);
    return end_list(call, &table, r);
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
    const char *changed = builds_were_replaced(builds) ? "+" : "";
    AUTO_FREE char *variants = builds_variant_names(builds);
    CLEANUP(strv_done) Strv loaded = { 0 };

    json_parse_strv(campaign->loaded_modules, &loaded);
    AUTO_FREE char *names = strv_join(&loaded, ",");
    table_add(table, output_number(campaign->id).text);
    table_add(table, state_is_final(campaign->state) ? reason_names[campaign->exit_reason]
                                                     : campaign_state_word(campaign));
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

static int print_with_builds(const Call *call, Table *table, const Campaign *campaign) {
    CLEANUP(attempt_list_done) AttemptList builds = { 0 };

    const int r = attempt_list_distinct(call->db, campaign->id, &builds);
    if (r == 0 && call->json)
        output_with_kind(campaign_with_builds_to_json(campaign, &builds), "campaign");
    else if (r == 0)
        add_history_row(table, campaign, &builds);
    return r;
}

static void add_round_row(Table *table, const RoundRun *run) {
    table_add(table, output_number(run->round_id).text);
    table_add(table, run->project);
    table_add(table, output_time(run->started_at).text);
    table_add(table, format_duration(run->run_time).text);
    table_add(table, format_count(run->executions).text);
    add_fraction(table, run->coverage_edges, run->total_edges);
    table_add(table, output_number(run->crashes).text);
    table_add(table, output_number(run->timeouts).text);
    table_add(table, output_number(run->corpus_inputs).text);
    table_add(table, output_number(run->new_inputs).text);
    table_addf(table, "%.12s", run->revision ?: "");
    table_add(table, run->ref);
}

static int list_rounds(const Call *call, const char *target, int64_t limit) {
    CLEANUP(table_done) Table table = table_new(
        "ROUND [PROJECT] [STARTED] RAN [EXECUTIONS] EDGES CRASHES TIMEOUTS [CORPUS] NEW COMMIT REF");
    CLEANUP(round_run_list_done) RoundRunList rounds = { 0 };
    int r = 0;

    for (Pager pager = pager_new(limit); r == 0 && pager.size > 0; pager_turn(&pager, rounds.count)) {
        CLEANUP(round_run_list_done) RoundRunList previous = rounds;
        rounds = (RoundRunList){ 0 };
        r = previous.count == 0
                ? round_run_list(call->db, target, pager.size, &rounds)
                : round_run_list_before(call->db, &previous.items[previous.count - 1], pager.size, &rounds);
        LIST_FOREACH (run, &rounds)
            if (call->json)
                output_with_kind(round_run_to_json(run), "round");
            else
                add_round_row(&table, run);
        table_flush(&table);
    }
    return end_list(call, &table, r);
}

int verb_history(Call *call) {
    const char *target = call->arguments[0];
    const CampaignFilter filter = { target, NULL, call->limit != ABSENT ? call->limit : HISTORY_ROWS };
    CLEANUP(table_done) Table table =
        table_new("ID OUTCOME [STARTED] RAN [EXECUTIONS] EDGES FINDINGS [MEAN/S] [CORPUS] "
                  "MEASURED [FUNCTIONS] BUILD [REVISION] [MODULES]");
    CLEANUP(campaign_list_done) CampaignList any_campaign = { 0 };
    CLEANUP(round_run_list_done) RoundRunList any_round = { 0 };

    if (round_run_list(call->db, target, 1, &any_round) < 0 ||
        (any_round.count == 0 && call_check_target(call, target) < 0) ||
        campaign_list(call->db, &(CampaignFilter){ target, NULL, 1 }, &any_campaign) < 0)
        return call_fail(call);
    if (any_campaign.count == 0 && any_round.count > 0)
        return list_rounds(call, target, filter.limit);

    const int status = end_list(call, &table, print_campaigns(call, filter, &table, print_with_builds));
    if (status != EXIT_SUCCESS || any_round.count == 0)
        return status;
    if (!call->json)
        (void) putchar('\n');
    return list_rounds(call, target, filter.limit);
}

static void add_crash_row(Table *table, const Crash *crash) {
    table_add(table, crash->target);
    table_add(table, output_number(crash->campaign_id).text);
    table_add(table, crash->kind);
    table_add(table, output_time(crash->discovered_at).text);
    table_add(table, format_size(crash->size).text);
    if (crash->bug_id != ABSENT)
        table_addf(table, "bug %s", output_number(crash->bug_id).text);
    else
        table_add(table, crash->verdict ?: crash->problem);
    table_add(table, crash->kept ? crash->path : "(one of many, not kept)");
}

int verb_crashes(Call *call) {
    CrashFilter filter = { .campaign_id = call->campaign_id, .target = call->target };
    CLEANUP(table_done) Table table = table_new("TARGET CAMPAIGN KIND [FOUND] [SIZE] TRIAGE PATH");

    if (call->arguments[0] && parse_integer(call->arguments[0], 0, INT64_MAX, &filter.campaign_id) < 0)
        filter.target = call->arguments[0];
    int r = filter.campaign_id != ABSENT ? campaign_exists(call->db, filter.campaign_id)
                                         : call_check_target(call, filter.target);

    for (Pager pager = pager_new(call->limit); r == 0 && pager.size > 0;) {
        CLEANUP(crash_list_done) CrashList crashes = { 0 };
        filter.limit = pager.size;
        r = crash_list_before(call->db, &filter, pager.last_id, &crashes);
        LIST_FOREACH (crash, &crashes) {
            if (call->json)
                output_json(crash_to_json(crash));
            else
                add_crash_row(&table, crash);
            pager.last_id = crash->id;
        }
        table_flush(&table);
        pager_turn(&pager, crashes.count);
    }
    return end_list(call, &table, r);
}

static void add_change_row(Table *table, const Change *change) {
    table_add(table, output_time(change->time).text);
    table_add(table, state_names[change->state]);
    table_add(table, reason_names[change->reason]);
    table_add(table, change->actor);
}

int verb_events(Call *call) {
    CLEANUP(table_done) Table table = table_new("TIME STATE REASON BY");
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    Pager pager = pager_new(call->limit);

    int r = campaign_get_by_word(call->db, call->arguments[0], &campaign);
    if (r == 0 && call->limit != ABSENT)
        r = change_find_before_latest(call->db, campaign.id, call->limit, &pager.last_id);

    while (r == 0 && pager.size > 0) {
        CLEANUP(change_list_done) ChangeList changes = { 0 };
        r = change_list_after(call->db, campaign.id, pager.last_id, pager.size, &changes);
        LIST_FOREACH (change, &changes) {
            if (call->json)
                output_json(change_to_event(change));
            else
                add_change_row(&table, change);
            pager.last_id = change->id;
        }
        table_flush(&table);
        pager_turn(&pager, changes.count);
    }
    return end_list(call, &table, r);
}
