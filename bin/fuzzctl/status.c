/* status: a line for each target. */
#include <inttypes.h>

#include "base/text.h"
#include "budget/budget.h"
#include "campaign/advice.h"
#include "campaign/describe.h"
#include "campaign/yield-report.h"
#include "cli/output.h"
#include "cli/table.h"
#include "db/bug.h"
#include "db/tally.h"
#include "health/trouble.h"
#include "host/identity.h"
#include "runner/runner.h"
#include "target/problem.h"
#include "verbs.h"

/* A rate that is older than this is shown with its age. */
#define RATE_FRESH MINUTE

typedef struct Page {
    const Call *call;
    bool by_yield; /* the table has the columns of that policy */
    CampaignList campaigns;
    YieldReport *reports; /* for each campaign */
    TallyList tallies;
    BugCountList bugs;
    TargetList targets;
    TroubleList troubles;
    json_t *advice; /* by the name of each target that is stuck */
    Table table;
} Page;

static void page_done(Page *page) {
    for (size_t i = 0; page->reports && i < page->campaigns.count; i++)
        yield_report_done(&page->reports[i]);
    free(page->reports);
    campaign_list_done(&page->campaigns);
    tally_list_done(&page->tallies);
    bug_count_list_done(&page->bugs);
    target_list_done(&page->targets);
    trouble_list_done(&page->troubles);
    json_decref(page->advice);
    table_done(&page->table);
}

static int page_load(Page *page, Db *db) {
    int r = campaign_list_current(db, &page->campaigns);
    if (r == 0)
        r = tally_list(db, &page->tallies) ?: bug_count(db, &page->bugs);

    page->reports = xcalloc(page->campaigns.count + 1, sizeof *page->reports);
    for (size_t i = 0; r == 0 && i < page->campaigns.count; i++)
        r = yield_report_load(db, &page->campaigns.items[i], &page->reports[i]);
    return r;
}

/* It is an extra, so a target whose history cannot be read goes without. */
static void find_advice(Page *page, const char *name) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    Db *db = page->call->control.db;
    json_t *advice = NULL;

    if (campaign_get_by_target(db, name, &campaign) == 0 &&
        advice_find(db, &campaign, target_list_named(&page->targets, name), &advice) == 0 && advice)
        (void) json_object_set_new(page->advice, name, advice);
}

static void print_advice(const Page *page) {
    const char *name;
    json_t *advice;

    json_object_foreach (page->advice, name, advice)
        output_line("%s is stuck: %s.", name, json_get_text(advice, "text"));
}

static const YieldReport *report_of(const Page *page, const Campaign *campaign) {
    return &page->reports[campaign - page->campaigns.items];
}

static void add_speed(Table *table, const Campaign *campaign, bool is_halted) {
    const double mean = campaign_mean_rate(campaign);

    if (is_halted || campaign->state != STATE_RUNNING || campaign->exec_per_second < 0)
        table_addf(table, "%s%s", format_rate(mean).text, mean < 0 ? "" : "/s mean");
    else if (time_now() - campaign->last_status_at > RATE_FRESH)
        table_addf(table, "%s/s %s", format_rate(campaign->exec_per_second).text,
                   format_age(campaign->last_status_at).text);
    else
        table_addf(table, "%s/s", format_rate(campaign->exec_per_second).text);
}

static void add_bugs(Page *page, const char *target) {
    CLEANUP(strv_done) Strv parts = { 0 };

    for (BugStatus status = 0; status < BUG_STATUS_COUNT; status++) {
        const BugCount bugs = bug_count_find(&page->bugs, target, status);
        const bool costly = status != BUG_FIXED && (status == BUG_IGNORED || bugs.lost_time >= MINUTE);
        AUTO_FREE char *lost = xasprintf(" (%s lost)", format_duration(bugs.lost_time).text);
        if (bugs.count > 0)
            strv_addf(&parts, "%" PRId64 " %s%s", bugs.count, bug_status_names[status], costly ? lost : "");
    }
    AUTO_FREE char *text = strv_join(&parts, ", ");
    table_add(&page->table, text);
}

static json_t *bugs_to_json(const Page *page, const char *target) {
    json_t *object = must_have(json_object());
    for (BugStatus status = 0; status < BUG_STATUS_COUNT; status++) {
        const BugCount bugs = bug_count_find(&page->bugs, target, status);
        (void) json_object_set_new(object, bug_status_names[status],
                                   json_pack("{s:I, s:f}", "count", (json_int_t) bugs.count, "lost_seconds",
                                             (double) bugs.lost_time / SECOND));
    }
    return object;
}

/* Where the launcher cannot see the reports, only the options tell that they may be lost. */
static char *note_of(const Page *page, const Campaign *campaign) {
    CLEANUP(settings_done) Settings overrides = campaign_overrides(campaign);
    CLEANUP(strv_done) Strv env = { 0 }, parts = { 0 };
    AUTO_FREE char *note = campaign_note(campaign);
    const char *reason = report_of(page, campaign)->reason;

    LIST_FOREACH (target, &page->targets)
        if (streq(target->name, campaign->target))
            env_merge(&env, &target->settings.env);
    env_merge(&env, &overrides.env);
    AUTO_FREE char *options = campaign->unsaved_reports == 0 ? options_note(&env) : NULL;

    if (page->by_yield && reason)
        strv_add(&parts, reason);
    if (note[0] != '\0')
        strv_add(&parts, note);
    if (options)
        strv_add(&parts, options);
    return strv_join(&parts, "; ");
}

/* The host's, and those of one instance, which may be NULL. */
static json_t *troubles_to_json(const Page *page, const char *instance) {
    json_t *array = must_have(json_array());
    LIST_FOREACH (trouble, &page->troubles)
        if (trouble->kind != TROUBLE_CAMPAIGN || streq_or_null(trouble->subject, instance))
            (void) json_array_append_new(array, trouble_to_json(trouble));
    return array;
}

static void add_campaign(Page *page, const Campaign *campaign) {
    const int64_t ever = tally_sum_crashes(&page->tallies, campaign->target);
    AUTO_FREE char *note = note_of(page, campaign);
    const Trouble *trouble = state_is_final(campaign->state)
                                 ? NULL
                                 : trouble_find(&page->troubles, TROUBLE_CAMPAIGN, campaign->instance);
    /* Its row says what it last could. */
    const bool is_halted = trouble && !campaign->held;
    Table *table = &page->table;

    if (page->call->json) {
        json_t *object = campaign_to_json(campaign);
        (void) json_object_set_new(object, "troubles", troubles_to_json(page, campaign->instance));
        json_put_count(object, "target_crash_count", ever);
        (void) json_object_set_new(object, "bugs", bugs_to_json(page, campaign->target));
        (void) json_object_set(object, "advice",
                               json_object_get(page->advice, campaign->target) ?: json_null());
        yield_report_put(report_of(page, campaign), object);
        output_json(object);
        return;
    }
    table_add(table, campaign->target);
    table_add(table, output_number(campaign->id).text);
    table_add(table, is_halted ? "halted" : campaign_state_word(campaign));
    table_add(table, format_duration(campaign->run_time).text);
    if (page->by_yield) {
        table_add(table, format_portion(campaign->portion).text);
        table_add(table, format_yield(campaign->yield).text);
    }
    add_speed(table, campaign, is_halted);
    table_add(table, format_edges(campaign).text);
    table_add_footnote(table, edges_note(campaign));
    table_add(table, format_age(campaign->last_find_at).text);
    if (ever > campaign->crash_count)
        table_addf(table, "%" PRId64 " of %" PRId64, campaign->crash_count, ever);
    else
        table_add(table, output_number(campaign->crash_count).text);
    add_bugs(page, campaign->target);
    table_add(table, is_halted ? trouble->message : note);
}

static void add_idle_target(Page *page, const Target *target) {
    const bool is_unbuilt = target_is_unbuilt(&page->call->config, target);

    if (page->call->json) {
        json_t *object = must_have(json_pack("{s:s, s:n, s:n}", "target", target->name, "id", "state"));
        (void) json_object_set_new(object, "unbuilt", json_boolean(is_unbuilt));
        json_put_text(object, "problem", target->problem);
        (void) json_object_set_new(object, "troubles", troubles_to_json(page, NULL));
        output_json(object);
        return;
    }
    table_add(&page->table, target->name);
    for (size_t column = 2; column < page->table.columns; column++)
        table_add(&page->table, NULL);
    if (page->call->arguments.count == 0 && problem_is_shared(&page->targets, target))
        table_add(&page->table, "cannot run; see below");
    else if (target->problem)
        table_add(&page->table, target->problem);
    else
        table_add(&page->table, is_unbuilt ? "not built" : "never started");
}

static void print_shared_problems(const Page *page) {
    LIST_FOREACH (target, &page->targets) {
        AUTO_FREE char *subject = problem_subject(&page->targets, target);
        if (subject && page->call->arguments.count == 0 && problem_is_shared(&page->targets, target))
            output_line("%s cannot run: %s", subject, target->problem);
    }
}

static void add_target(Page *page, const char *name) {
    bool has_campaign = false;

    find_advice(page, name);
    LIST_FOREACH (campaign, &page->campaigns)
        if (streq(campaign->target, name)) {
            add_campaign(page, campaign);
            has_campaign = true;
        }
    LIST_FOREACH (target, &page->targets)
        if (!has_campaign && streq(target->name, name))
            add_idle_target(page, target);
}

/* A target's campaigns all have the same. */
static void print_credits(const Page *page, const char *name) {
    LIST_FOREACH (campaign, &page->campaigns)
        if (streq(campaign->target, name)) {
            credits_print(&report_of(page, campaign)->credits);
            return;
        }
}

static void print_budget(const Page *page) {
    const Resources budget = budget_of(&page->call->config);
    const Load load = budget_load(&page->campaigns);

    /* A configuration that cannot be read has no budget to show. */
    if (trouble_find(&page->troubles, TROUBLE_CONFIGURATION, page->call->config.path)) {
        (void) printf("\nReserved: %g CPUs, %s of memory. Queued: %" PRId64 ".\n",
                      (double) load.reserved.millicores / 1000, format_size(load.reserved.memory).text,
                      load.queued);
        return;
    }
    (void) printf("\nReserved: %g of %g CPUs, %s of %s of memory. Queued: %" PRId64 ".\n",
                  (double) load.reserved.millicores / 1000, (double) budget.millicores / 1000,
                  format_size(load.reserved.memory).text, format_size(budget.memory).text, load.queued);
}

/* Root can write anywhere, so it looks as the units' user. */
static void find_troubles(Page *page) {
    CLEANUP(identity_done) Identity identity = identity_of(&page->call->choice);
    const bool is_their_user = identity.has_units && identity.kind <= IDENTITY_OTHER;

    (void) identity_enter(&identity, &(Error){ "" });
    troubles_find(&page->call->config, is_their_user, page->call->control.db, &page->troubles);
}

static void print_troubles(const Page *page) {
    LIST_FOREACH (trouble, &page->troubles)
        if (!trouble->is_consequence && trouble->kind != TROUBLE_CAMPAIGN)
            output_line("Trouble: %s; %s", trouble->message, trouble->cure);
}

int verb_status(Call *call) {
    CLEANUP(page_done) Page page = { .call = call, .advice = must_have(json_object()) };
    CLEANUP(strv_done) Strv names = { 0 };
    Error error;

    int status = call_load(call);
    if (status != EXIT_SUCCESS)
        return status;
    status = call_open(call, DB_READ);
    find_troubles(&page);
    if (status == EXIT_SUCCESS && page_load(&page, call->control.db) < 0)
        status = call_fail(call);
    if (status != EXIT_SUCCESS && !call->json)
        print_troubles(&page);
    if (status != EXIT_SUCCESS)
        return status;
    page.by_yield = call->config.budget_policy == POLICY_YIELD;
    page.table = table_new(
        page.by_yield ? "TARGET ID STATE [RAN] [SHARE] [YIELD] SPEED EDGES [LAST-FIND] FINDINGS BUGS NOTE"
                      : "TARGET ID STATE [RAN] SPEED EDGES [LAST-FIND] FINDINGS BUGS NOTE");
    if (target_list(&call->config, &page.targets, &error) < 0)
        log_warning("%s", error.message);

    LIST_FOREACH (target, &page.targets)
        strv_add(&names, target->name);
    LIST_FOREACH (campaign, &page.campaigns)
        if (!strv_contains(&names, campaign->target))
            strv_add(&names, campaign->target);
    strv_sort(&names);
    STRV_FOREACH (name, &call->arguments)
        if (!strv_contains(&names, name))
            return cli_fail(EXIT_FAILURE, "there is no target '%s'%s", name, text_suggest(name, &names).text);

    STRV_FOREACH (name, call->arguments.count > 0 ? &call->arguments : &names)
        add_target(&page, name);
    if (!call->json) {
        table_print(&page.table);
        STRV_FOREACH (name, &call->arguments)
            print_credits(&page, name);
        print_budget(&page);
        print_advice(&page);
        print_shared_problems(&page);
        print_troubles(&page);
        if (names.count == 0)
            log_info("there are no targets; run 'fuzzctl init PATH'");
    }
    return EXIT_SUCCESS;
}
