#include "export.h"

#include <inttypes.h>

#include "event/edges.h"
#include "metrics/exposition.h"

static const MetricFamily executions_family = { "executions_total", METRIC_COUNTER,
                                                "Inputs that the target has run, over all restarts." };
static const MetricFamily failures_family = { "log_events_total", METRIC_COUNTER,
                                              "Failures that the engine has reported, by kind." };
static const MetricFamily unparsed_family = { "log_unparsed_lines_total", METRIC_COUNTER,
                                              "Lines that were neither understood nor part of a report." };
static const MetricFamily secondary_family = {
    "secondary_variant", METRIC_GAUGE, "1 if the latest attempt is of another variant than the cheapest."
};
static const MetricFamily gauge_families[GAUGE_COUNT] = {
    [GAUGE_RATE] = { "exec_per_second", METRIC_GAUGE, "Recent executions a second, as of the last status." },
    [GAUGE_EDGES] = { "coverage_edges", METRIC_GAUGE, "Edges or blocks that the corpus covers." },
    [GAUGE_FEATURES] = { "features", METRIC_GAUGE, "Coverage features that the corpus has." },
    [GAUGE_CORPUS_INPUTS] = { "corpus_inputs", METRIC_GAUGE, "Inputs in the engine's corpus." },
    [GAUGE_CORPUS_BYTES] = { "corpus_bytes", METRIC_GAUGE, "Size of the engine's corpus." },
    [GAUGE_PEAK_RSS] = { "peak_rss_bytes", METRIC_GAUGE, "Most resident memory that this run has used." },
    [GAUGE_LAST_STATUS] = { "last_status_timestamp_seconds", METRIC_GAUGE,
                            "When the engine last gave its status." },
    [GAUGE_LAST_FIND] = { "last_find_timestamp_seconds", METRIC_GAUGE,
                          "When the engine last found new coverage." },
};

/* A gauge in the unit of its name. Only the rate has a fraction. */
static double gauge_value(Gauge gauge, int64_t value) {
    if (gauge == GAUGE_RATE)
        return (double) value / (double) RATE_UNIT;
    const int64_t whole = gauge == GAUGE_LAST_STATUS || gauge == GAUGE_LAST_FIND ? value / SECOND : value;
    return (double) whole;
}

typedef struct Exposition {
    const char *prefix;
    const Buffer *labels;
    Buffer *out;
    const MetricFamily *family; /* the last whose header was written */
} Exposition;

static void add_sample(Exposition *to, const MetricFamily *family, const Fuzzer *fuzzer, const char *kind,
                       double value) {
    if (!fuzzer->engine && fuzzer->origin.campaign_id < 0)
        return;
    if (to->family != family)
        metric_header(to->out, to->prefix, family);
    to->family = family;

    CLEANUP(buffer_done) Buffer labels = { 0 };
    if (fuzzer->origin.target)
        metric_label(&labels, "target", fuzzer->origin.target);
    if (fuzzer->origin.campaign_id >= 0) {
        AUTO_FREE char *id = xasprintf("%" PRId64, fuzzer->origin.campaign_id);
        metric_label(&labels, "campaign_id", id);
    }
    if (to->labels->size > 0)
        buffer_printf(&labels, "%s%s", labels.size > 0 ? "," : "", to->labels->data);
    if (kind)
        metric_label(&labels, "kind", kind);
    metric_sample(to->out, to->prefix, family, &labels, value);
}

void export_metrics(const FuzzerSet *fuzzers, const char *prefix, const Buffer *labels, Buffer *out) {
    Exposition to = { .prefix = prefix, .labels = labels, .out = out };

    for (size_t i = 0; i < fuzzers->count; i++) {
        const int64_t executions = fuzzers->items[i]->totals.shown.counters[COUNTER_EXECUTIONS];
        if (executions >= 0)
            add_sample(&to, &executions_family, fuzzers->items[i], NULL, (double) executions);
    }
    for (Gauge gauge = 0; gauge < GAUGE_COUNT; gauge++)
        for (size_t i = 0; i < fuzzers->count; i++) {
            const int64_t value = fuzzers->items[i]->totals.shown.gauges[gauge];
            if (value >= 0)
                add_sample(&to, &gauge_families[gauge], fuzzers->items[i], NULL, gauge_value(gauge, value));
        }
    for (size_t i = 0; i < fuzzers->count; i++)
        for (Kind kind = 0; kind < KIND_COUNT; kind++)
            add_sample(&to, &failures_family, fuzzers->items[i], kind_name(kind),
                       (double) fuzzers->items[i]->totals.shown.counters[kind]);
    for (size_t i = 0; i < fuzzers->count; i++)
        add_sample(&to, &unparsed_family, fuzzers->items[i], NULL, (double) fuzzers->items[i]->unparsed);
    for (size_t i = 0; i < fuzzers->count; i++)
        if (fuzzers->items[i]->coverage_variant)
            add_sample(&to, &secondary_family, fuzzers->items[i], NULL, fuzzers->items[i]->secondary);
}

void export_status_event(Fuzzer *fuzzer, int64_t now) {
    const Figures *figures = &fuzzer->totals.shown;
    if (!fuzzer->events || memcmp(figures, &fuzzer->sent, sizeof *figures) == 0)
        return;
    fuzzer->sent = *figures;

    const int64_t time = figures->gauges[GAUGE_LAST_STATUS];
    json_t *event = event_new("status", time >= 0 ? time : now, &fuzzer->origin);
    json_put_count(event, "executions", figures->counters[COUNTER_EXECUTIONS]);
    for (Gauge gauge = 0; gauge < GAUGE_COUNT; gauge++) {
        if (figures->gauges[gauge] < 0)
            continue;
        const double value = gauge_value(gauge, figures->gauges[gauge]);
        (void) json_object_set_new(event, gauge_families[gauge].name,
                                   gauge == GAUGE_RATE ? json_real(value) : json_integer((json_int_t) value));
    }
    json_put_text(event, "coverage_variant", fuzzer->coverage_variant);
    if (fuzzer->totals.edges_uncounted)
        json_put_text(event, "edges_caveat", edges_caveat_names[EDGES_UNCOUNTED]);
    json_t *failures = must_have(json_object());
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        json_put_count(failures, kind_name(kind), figures->counters[kind]);
    (void) json_object_set_new(event, "log_events", failures);
    fuzzer_send(fuzzer, event);
}
