#include "campaign/metrics.h"

#include <inttypes.h>

#include "base/text.h"
#include "db/bug.h"
#include "db/campaign.h"
#include "db/effort.h"
#include "db/tally.h"
#include "event/event.h"
#include "metrics/exposition.h"

typedef struct LiveMetric {
    MetricFamily family;
    size_t offset; /* of an int64_t in Campaign */
    int64_t unit;
} LiveMetric;

static const LiveMetric live_metrics[] = {
    { { "campaign_state_timestamp_seconds", METRIC_GAUGE, "When the campaign entered its state." },
      offsetof(Campaign, changed_at),
      SECOND },
    { { "run_seconds_total", METRIC_COUNTER, "Time for which the campaign's engine has run." },
      offsetof(Campaign, run_time),
      SECOND },
    { { "cpu_seconds_total", METRIC_COUNTER, "CPU time that the campaign's engine has used." },
      offsetof(Campaign, cpu_time),
      SECOND },
    { { "memory_bytes", METRIC_GAUGE, "Resident memory of all the engine's processes." },
      offsetof(Campaign, memory_used),
      1 },
    { { "memory_limit_bytes", METRIC_GAUGE, "Memory that the campaign may use." },
      offsetof(Campaign, memory),
      1 },
    { { "rss_limit_bytes", METRIC_GAUGE, "The engine's own limit on memory, for all its workers." },
      offsetof(Campaign, rss_limit),
      1 },
    { { "measured_edges", METRIC_GAUGE, "Edges that the corpus reached when it was last measured." },
      offsetof(Campaign, measured_edges),
      1 },
    { { "total_edges", METRIC_GAUGE, "Edges of the target's instrumented modules." },
      offsetof(Campaign, total_edges),
      1 },
    { { "unseen_counters", METRIC_GAUGE, "Counters of the engine that the last measurement could not see." },
      offsetof(Campaign, unseen_counters),
      1 },
    { { "measured_functions", METRIC_GAUGE, "Functions that the corpus reached when it was last measured." },
      offsetof(Campaign, measured_functions),
      1 },
    { { "total_functions", METRIC_GAUGE, "Functions of the target's instrumented modules." },
      offsetof(Campaign, total_functions),
      1 },
    { { "measured_timestamp_seconds", METRIC_GAUGE, "When the corpus was last measured." },
      offsetof(Campaign, measured_at),
      SECOND },
};

typedef struct TallyMetric {
    MetricFamily family;
    const char *tally; /* NULL for those of the kinds of crash */
    bool is_time;
} TallyMetric;

static const TallyMetric tally_metrics[] = {
    { { "crash_total", METRIC_COUNTER, "Artifacts recorded, once for each campaign and content." },
      NULL,
      false },
    { { "last_crash_timestamp_seconds", METRIC_GAUGE, "When the latest artifact was found." }, NULL, true },
    { { "restarts_total", METRIC_COUNTER, "Restarts of an engine that had crashed." },
      TALLY_RESTARTS,
      false },
    { { "campaigns_failed_total", METRIC_COUNTER, "Campaigns that have failed." }, TALLY_FAILED, false },
    { { "last_failure_timestamp_seconds", METRIC_GAUGE, "When the latest campaign failed." },
      TALLY_FAILED,
      true },
    { { "last_bug_timestamp_seconds", METRIC_GAUGE, "When a bug was last found, or came back." },
      TALLY_BUGS,
      true },
};

typedef struct CreditMetric {
    const char *name; /* after the credit's kind */
    const char *help; /* before it */
    size_t offset;    /* of an int64_t in Credit */
    int64_t unit;
} CreditMetric;

static const CreditMetric credit_metrics[] = {
    { "attempts_total", "Attempts that have been made with the", offsetof(Credit, attempts), 1 },
    { "cpu_seconds_total", "CPU time of the attempts with the", offsetof(Credit, cpu_time), SECOND },
    { "new_edges_total", "Edges that were first reached with the", offsetof(Credit, new_edges), 1 },
    { "new_bugs_total", "Bugs that were first found with the", offsetof(Credit, new_bugs), 1 },
};

static const MetricFamily share_family = {
    "cpu_share_ratio", METRIC_GAUGE, "The part of the budget's CPUs that the policy yield gives the campaign."
};
static const MetricFamily yield_family = {
    "yield_edges_per_cpu_second", METRIC_GAUGE,
    "What the target has lately found for its CPU time, a new bug counting as several edges."
};
static const MetricFamily dying_family = {
    "dying_on_bug", METRIC_GAUGE, "The id of the known bug on which the target spends its time dying."
};
static const MetricFamily variant_problem_family = { "variant_problem", METRIC_GAUGE,
                                                     "1 if a variant of the target is left out." };
static const MetricFamily state_family = { "campaign_state", METRIC_GAUGE,
                                           "1 for the state that the campaign is in." };
static const MetricFamily export_family = { "export_timestamp_seconds", METRIC_GAUGE,
                                            "When campaign-db wrote these metrics." };

static Buffer labels_of(const Campaign *campaign) {
    AUTO_FREE char *id = xasprintf("%" PRId64, campaign->id);
    Buffer labels = { 0 };
    metric_label(&labels, "target", campaign->target);
    metric_label(&labels, "campaign_id", id);
    return labels;
}

/* A family without samples is left out. */
static void add_sample(Buffer *out, const MetricFamily *family, bool *begun, const Buffer *labels,
                       double value) {
    if (!*begun)
        metric_header(out, METRIC_PREFIX, family);
    *begun = true;
    metric_sample(out, METRIC_PREFIX, family, labels, value);
}

static void add_states(Buffer *out, const CampaignList *live) {
    bool begun = false;
    LIST_FOREACH (campaign, live)
        for (State state = 0; !state_is_final(state); state++) {
            CLEANUP(buffer_done) Buffer labels = labels_of(campaign);
            metric_label(&labels, "state", state_names[state]);
            add_sample(out, &state_family, &begun, &labels, campaign->state == state);
        }
}

static void add_live(Buffer *out, const LiveMetric *metric, const CampaignList *live) {
    bool begun = false;
    LIST_FOREACH (campaign, live) {
        CLEANUP(buffer_done) Buffer labels = labels_of(campaign);
        const int64_t value = *(const int64_t *) ((const char *) campaign + metric->offset);
        if (value != ABSENT)
            add_sample(out, &metric->family, &begun, &labels, (double) value / (double) metric->unit);
    }
}

static double share_of(const Campaign *campaign) {
    return campaign->portion;
}

static double yield_of(const Campaign *campaign) {
    return campaign->yield;
}

static double killer_of(const Campaign *campaign) {
    return (double) campaign->dying_on;
}

static double variant_problem_of(const Campaign *campaign) {
    if (campaign->variant_problem)
        return 1;
    return campaign->coverage_variant ? 0 : ABSENT;
}

/* value_of() gives ABSENT for what is not known. */
static void add_computed(Buffer *out, const MetricFamily *family,
                         double (*value_of)(const Campaign *campaign), const CampaignList *live) {
    bool begun = false;
    LIST_FOREACH (campaign, live) {
        CLEANUP(buffer_done) Buffer labels = labels_of(campaign);
        if (value_of(campaign) >= 0)
            add_sample(out, family, &begun, &labels, value_of(campaign));
    }
}

static void add_trends(Buffer *out, const CampaignList *live) {
    static const MetricFamily family = { "yield_trend", METRIC_GAUGE,
                                         "1 for the reason for the campaign's share." };
    bool begun = false;

    LIST_FOREACH (campaign, live)
        for (Trend trend = TREND_NEW; trend < TREND_COUNT && campaign->trend != TREND_NONE; trend++) {
            CLEANUP(buffer_done) Buffer labels = labels_of(campaign);
            metric_label(&labels, "trend", trend_names[trend]);
            add_sample(out, &family, &begun, &labels, campaign->trend == trend);
        }
}

static void add_credits(Buffer *out, const char *kind, const CreditMetric *metric,
                        const CreditList *credits) {
    AUTO_FREE char *name = xasprintf("%s_%s", kind, metric->name);
    AUTO_FREE char *help = xasprintf("%s %s.", metric->help, kind);
    const MetricFamily family = { name, METRIC_COUNTER, help };
    bool begun = false;

    LIST_FOREACH (credit, credits) {
        CLEANUP(buffer_done) Buffer labels = { 0 };
        const int64_t value = *(const int64_t *) ((const char *) credit + metric->offset);
        if (!streq(credit->kind, kind) || value == ABSENT)
            continue;
        metric_label(&labels, "target", credit->target);
        metric_label(&labels, kind, credit->name);
        add_sample(out, &family, &begun, &labels, (double) value / (double) metric->unit);
    }
}

static void add_tally(Buffer *out, const TallyMetric *metric, const TallyList *tallies) {
    bool begun = false;
    LIST_FOREACH (tally, tallies) {
        CLEANUP(buffer_done) Buffer labels = { 0 };
        if (metric->tally ? !streq(tally->name, metric->tally) : kind_from_name(tally->name) < 0)
            continue;
        metric_label(&labels, "target", tally->target);
        if (!metric->tally)
            metric_label(&labels, "kind", tally->name);
        if (!metric->is_time || tally->last_at != ABSENT)
            add_sample(out, &metric->family, &begun, &labels,
                       metric->is_time ? (double) tally->last_at / SECOND : (double) tally->count);
    }
}

static void add_bugs(Buffer *out, const TallyList *tallies, const BugCountList *counts) {
    static const MetricFamily family = { "bugs", METRIC_GAUGE, "Bugs that the target has hit." };
    bool begun = false;

    LIST_FOREACH (tally, tallies)
        for (BugStatus status = 0; status < BUG_STATUS_COUNT && streq(tally->name, TALLY_BUGS); status++) {
            CLEANUP(buffer_done) Buffer labels = { 0 };
            metric_label(&labels, "target", tally->target);
            metric_label(&labels, "status", bug_status_names[status]);
            add_sample(out, &family, &begun, &labels,
                       (double) bug_count_find(counts, tally->target, status).count);
        }
}

/* A target's module metrics come from one campaign: the newest that has a problem with its modules, or
 * else the newest. */
static bool gives_module_metrics(const Campaign *campaign, const CampaignList *current) {
    const Campaign *best = NULL;
    LIST_FOREACH (other, current)
        if (other->module_shares && streq(other->target, campaign->target) &&
            (!best || !best->module_problem || other->module_problem))
            best = other;
    return best == campaign;
}

static void add_answer_ratios(Buffer *out, const CampaignList *current) {
    static const MetricFamily family = { "module_answer_ratio", METRIC_GAUGE,
                                         "The share of a sample of the corpus that a module answers." };
    bool begun = false;

    LIST_FOREACH (campaign, current) {
        AUTO_JSON json_t *modules =
            gives_module_metrics(campaign, current) ? json_loads(campaign->module_shares, 0, NULL) : NULL;
        for (size_t i = 0; i < json_array_size(modules); i++) {
            const json_t *module = json_array_get(modules, i);
            CLEANUP(buffer_done) Buffer labels = { 0 };
            metric_label(&labels, "target", campaign->target);
            metric_label(&labels, "module", json_get_text(module, "module") ?: "");
            metric_label(&labels, "key", json_get_text(module, "key") ?: "");
            add_sample(out, &family, &begun, &labels,
                       (double) json_get_count(module, "answers") /
                           (double) MAX(json_get_count(module, "inputs"), 1));
        }
    }
}

static void add_module_problems(Buffer *out, const CampaignList *live) {
    static const MetricFamily family = { "module_problem", METRIC_GAUGE,
                                         "1 if fewer than two modules answer, or one has stopped." };
    bool begun = false;

    LIST_FOREACH (campaign, live) {
        CLEANUP(buffer_done) Buffer labels = labels_of(campaign);
        if (campaign->surveyed_at != ABSENT)
            add_sample(out, &family, &begun, &labels, campaign->module_problem != NULL);
    }
}

int campaign_metrics_render(Db *db, Buffer *out) {
    CLEANUP(campaign_list_done) CampaignList live = { 0 }, current = { 0 };
    CLEANUP(tally_list_done) TallyList tallies = { 0 };
    CLEANUP(bug_count_list_done) BugCountList bugs = { 0 };
    CLEANUP(credit_list_done) CreditList credits = { 0 };

    int r = campaign_list_live(db, &live);
    if (r == 0)
        r = campaign_list_current(db, &current);
    if (r == 0)
        r = tally_list(db, &tallies);
    if (r == 0)
        r = bug_count(db, &bugs);
    if (r == 0)
        r = credit_list(db, NULL, &credits);
    if (r < 0)
        return r;
    add_states(out, &live);
    for (size_t i = 0; i < ARRAY_SIZE(live_metrics); i++)
        add_live(out, &live_metrics[i], &live);
    add_computed(out, &share_family, share_of, &live);
    add_computed(out, &yield_family, yield_of, &live);
    add_computed(out, &dying_family, killer_of, &live);
    add_computed(out, &variant_problem_family, variant_problem_of, &live);
    add_trends(out, &live);
    for (size_t i = 0; i < ARRAY_SIZE(credit_metrics); i++) {
        add_credits(out, "variant", &credit_metrics[i], &credits);
        add_credits(out, "lever", &credit_metrics[i], &credits);
    }
    for (size_t i = 0; i < ARRAY_SIZE(tally_metrics); i++)
        add_tally(out, &tally_metrics[i], &tallies);
    add_bugs(out, &tallies, &bugs);
    add_answer_ratios(out, &current);
    add_module_problems(out, &live);
    add_sample(out, &export_family, &(bool){ false }, &(Buffer){ 0 }, (double) time_now() / SECOND);
    return 0;
}
