#include "tally.h"

static int64_t count_add(int64_t a, int64_t b) {
    return MIN(a + b, COUNT_MAX);
}

Status status_new(Moment moment) {
    Status status = {
        .moment = moment, .executions = ABSENT, .progress = ABSENT, .uptime = ABSENT, .lines = 1
    };
    for (Gauge gauge = 0; gauge < GAUGE_COUNT; gauge++)
        status.gauges[gauge] = ABSENT;
    return status;
}

void tally_init(Tally *tally) {
    *tally = (Tally){ .shown.counters[COUNTER_EXECUTIONS] = ABSENT };
    for (Gauge gauge = 0; gauge < GAUGE_COUNT; gauge++)
        tally->shown.gauges[gauge] = ABSENT;
    tally_restart(tally);
}

int64_t tally_reach(Tally *tally, size_t counter, int64_t count) {
    if (count < 0)
        return 0;
    int64_t *shown = &tally->shown.counters[counter];
    tally->run[counter] = MIN(MAX(tally->run[counter], count), COUNT_MAX);
    const int64_t rise = MAX(count_add(tally->before[counter], tally->run[counter]) - *shown, 0);
    *shown += rise;
    return rise;
}

void tally_assume_before(Tally *tally, int64_t executions) {
    if (executions <= tally->before[COUNTER_EXECUTIONS])
        return;
    tally->before[COUNTER_EXECUTIONS] = MIN(executions, COUNT_MAX);
    (void) tally_reach(tally, COUNTER_EXECUTIONS, 0);
}

static int64_t measure_rate(Tally *tally, const Status *status) {
    RateSample sample = { status->moment, status->executions, tally->lines };
    if (status->uptime >= 0 && !moment_is_stamped(status->moment))
        sample.moment = (Moment){ status->uptime, TIMING_SECONDS };
    return rate_update(&tally->rate, sample, status->window);
}

void tally_status(Tally *tally, const Status *status) {
    int64_t *gauges = tally->shown.gauges;
    const bool counted = status->executions >= 0;
    /* A line that adds no executions is one that was read before. */
    const bool news = !counted || tally_reach(tally, COUNTER_EXECUTIONS, status->executions) > 0;
    const bool progressed = tally->progress >= 0 && status->progress > tally->progress;

    gauges[GAUGE_LAST_STATUS] = status->moment.time;
    if (news && (status->found || progressed))
        gauges[GAUGE_LAST_FIND] = status->moment.time;
    if (status->progress >= 0)
        tally->progress = status->progress;
    if (status->uptime >= 0)
        tally->uptime = status->uptime;

    tally->lines += status->lines;
    const int64_t rate = counted ? measure_rate(tally, status) : ABSENT;
    if (rate >= 0)
        gauges[GAUGE_RATE] = rate;

    for (Gauge gauge = 0; gauge < GAUGE_COUNT; gauge++)
        if (status->gauges[gauge] >= 0 || (status->whole && gauge >= GAUGE_EDGES && gauge <= GAUGE_PEAK_RSS))
            gauges[gauge] = status->gauges[gauge];
}

void tally_restart(Tally *tally) {
    for (size_t counter = 0; counter < COUNTER_COUNT; counter++) {
        tally->before[counter] = count_add(tally->before[counter], tally->run[counter]);
        tally->run[counter] = 0;
    }
    tally->identity = tally->progress = tally->uptime = ABSENT;
    tally->shown.gauges[GAUGE_RATE] = ABSENT;
    tally->rate = (Rate){ 0 };
}

void tally_restart_if_young(Tally *tally, int64_t uptime) {
    if (uptime >= 0 && uptime < MIN(tally->uptime, MINUTE))
        tally_restart(tally);
}

/* A step of FNV-1a. */
static uint64_t hash_add(uint64_t hash, uint64_t value) {
    return (hash ^ value) * UINT64_C(0x100000001b3);
}

void tally_identify(Tally *tally, const Line *line, int64_t salt) {
    if (tally->identity >= 0)
        return;
    uint64_t hash = hash_add(UINT64_C(0xcbf29ce484222325), (uint64_t) salt);
    hash = hash_add(hash, moment_is_stamped(line->moment) ? (uint64_t) line->moment.time : 0);
    for (const char *at = line->text.at; at < line->text.end; at++)
        hash = hash_add(hash, (unsigned char) *at);
    tally->identity = (int64_t) (hash >> 2);

    for (size_t i = 0; i < tally->known_count; i++)
        if (tally->known[i].identity == tally->identity) {
            memcpy(tally->before, tally->known[i].before, sizeof tally->before);
            return;
        }

    /* The first run stays, since that is where a whole log starts again. */
    if (tally->known_count == KNOWN_RUNS_MAX)
        memmove(&tally->known[1], &tally->known[2], (--tally->known_count - 1) * sizeof(KnownRun));
    KnownRun *run = &tally->known[tally->known_count++];
    run->identity = tally->identity;
    memcpy(run->before, tally->before, sizeof run->before);
}
