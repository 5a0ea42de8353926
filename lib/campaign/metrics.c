#include "campaign/metrics.h"

#include <inttypes.h>

#include "base/text.h"
#include "db/bug.h"
#include "db/campaign.h"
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

    int r = campaign_list_live(db, &live);
    if (r == 0)
        r = campaign_list_current(db, &current);
    if (r == 0)
        r = tally_list(db, &tallies);
    if (r == 0)
        r = bug_count(db, &bugs);
    if (r < 0)
        return r;
    add_states(out, &live);
    for (size_t i = 0; i < ARRAY_SIZE(live_metrics); i++)
        add_live(out, &live_metrics[i], &live);
    for (size_t i = 0; i < ARRAY_SIZE(tally_metrics); i++)
        add_tally(out, &tally_metrics[i], &tallies);
    add_bugs(out, &tallies, &bugs);
    add_answer_ratios(out, &current);
    add_module_problems(out, &live);
    add_sample(out, &export_family, &(bool){ false }, &(Buffer){ 0 }, (double) time_now() / SECOND);
    return 0;
}
