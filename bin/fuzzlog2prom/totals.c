#include "totals.h"

static int64_t count_add(int64_t a, int64_t b) {
    return MIN(a + b, COUNT_MAX);
}

StatusLine status_line_new(Moment moment) {
    StatusLine status = {
        .moment = moment, .executions = ABSENT, .progress = ABSENT, .uptime = ABSENT, .lines = 1
    };
    for (Gauge gauge = 0; gauge < GAUGE_COUNT; gauge++)
        status.gauges[gauge] = ABSENT;
    return status;
}

void totals_init(Totals *totals) {
    *totals = (Totals){ .shown.counters[COUNTER_EXECUTIONS] = ABSENT };
    for (Gauge gauge = 0; gauge < GAUGE_COUNT; gauge++)
        totals->shown.gauges[gauge] = ABSENT;
    totals_restart(totals);
}

int64_t totals_reach(Totals *totals, size_t counter, int64_t count) {
    if (count < 0)
        return 0;
    int64_t *shown = &totals->shown.counters[counter];
    totals->run[counter] = MIN(MAX(totals->run[counter], count), COUNT_MAX);
    const int64_t rise = MAX(count_add(totals->before[counter], totals->run[counter]) - *shown, 0);
    *shown += rise;
    return rise;
}

void totals_assume_before(Totals *totals, int64_t executions) {
    if (executions <= totals->before[COUNTER_EXECUTIONS])
        return;
    totals->before[COUNTER_EXECUTIONS] = MIN(executions, COUNT_MAX);
    (void) totals_reach(totals, COUNTER_EXECUTIONS, 0);
}

static int64_t measure_rate(Totals *totals, const StatusLine *status) {
    RateSample sample = { status->moment, status->executions, totals->lines };
    if (status->uptime >= 0 && !moment_is_stamped(status->moment))
        sample.moment = (Moment){ status->uptime, TIMING_SECONDS };
    return rate_update(&totals->rate, sample, status->window);
}

static bool counts_corpus(Gauge gauge) {
    return gauge >= GAUGE_EDGES && gauge <= GAUGE_CORPUS_BYTES;
}

/* Whether this run's value is no match for the one that is shown. */
static bool is_left_alone(const Totals *totals, Gauge gauge) {
    return counts_corpus(gauge) &&
           (totals->is_foreign || totals->is_reloading || (totals->is_trial && gauge != GAUGE_EDGES));
}

void totals_forget_corpus(Totals *totals) {
    for (Gauge gauge = 0; gauge < GAUGE_COUNT; gauge++)
        if (counts_corpus(gauge))
            totals->shown.gauges[gauge] = ABSENT;
    totals->edges_uncounted = false;
}

void totals_add_status(Totals *totals, const StatusLine *status) {
    int64_t *gauges = totals->shown.gauges;
    const bool counted = status->executions >= 0;
    /* A line that adds no executions is one that was read before. */
    const bool is_new = !counted || totals_reach(totals, COUNTER_EXECUTIONS, status->executions) > 0;
    const bool progressed = totals->progress >= 0 && status->progress > totals->progress;

    gauges[GAUGE_LAST_STATUS] = status->moment.time;
    if (is_new && (status->found || progressed))
        gauges[GAUGE_LAST_FIND] = status->moment.time;
    if (status->progress >= 0)
        totals->progress = status->progress;
    if (status->uptime >= 0)
        totals->uptime = status->uptime;

    totals->lines += status->lines;
    const int64_t rate = counted ? measure_rate(totals, status) : ABSENT;
    if (rate >= 0)
        gauges[GAUGE_RATE] = rate;

    for (Gauge gauge = 0; gauge < GAUGE_COUNT; gauge++) {
        if (is_left_alone(totals, gauge))
            continue;
        if (status->gauges[gauge] >= 0 || (status->whole && gauge >= GAUGE_EDGES && gauge <= GAUGE_PEAK_RSS))
            gauges[gauge] = status->gauges[gauge];
    }
    if (!is_left_alone(totals, GAUGE_EDGES) && status->gauges[GAUGE_EDGES] >= 0)
        totals->edges_uncounted = status->edges_uncounted;
    if (totals->edges_uncounted)
        gauges[GAUGE_EDGES] = ABSENT;
}

void totals_restart(Totals *totals) {
    for (size_t counter = 0; counter < COUNTER_COUNT; counter++) {
        totals->before[counter] = count_add(totals->before[counter], totals->run[counter]);
        totals->run[counter] = 0;
    }
    totals->identity = totals->progress = totals->uptime = ABSENT;
    totals->shown.gauges[GAUGE_RATE] = ABSENT;
    totals->rate = (Rate){ 0 };
    totals->is_reloading = false;
}

void totals_restart_if_young(Totals *totals, int64_t uptime) {
    if (uptime >= 0 && uptime < MIN(totals->uptime, MINUTE))
        totals_restart(totals);
}

/* A step of FNV-1a. */
static uint64_t hash_add(uint64_t hash, uint64_t value) {
    return (hash ^ value) * UINT64_C(0x100000001b3);
}

void totals_identify(Totals *totals, const LogLine *line, int64_t salt) {
    if (totals->identity >= 0)
        return;
    uint64_t hash = hash_add(UINT64_C(0xcbf29ce484222325), (uint64_t) salt);
    hash = hash_add(hash, moment_is_stamped(line->moment) ? (uint64_t) line->moment.time : 0);
    for (const char *at = line->text.at; at < line->text.end; at++)
        hash = hash_add(hash, (unsigned char) *at);
    totals->identity = (int64_t) (hash >> 2);

    for (size_t i = 0; i < totals->known_count; i++)
        if (totals->known[i].identity == totals->identity) {
            memcpy(totals->before, totals->known[i].before, sizeof totals->before);
            return;
        }

    /* The first run stays, since that is where a whole log starts again. */
    if (totals->known_count == KNOWN_RUNS_MAX)
        memmove(&totals->known[1], &totals->known[2], (--totals->known_count - 1) * sizeof(KnownRun));
    KnownRun *run = &totals->known[totals->known_count++];
    run->identity = totals->identity;
    memcpy(run->before, totals->before, sizeof run->before);
}
