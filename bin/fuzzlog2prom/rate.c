#include "rate.h"

#include "base/alloc.h"

/* Lines without stamps are timed as they arrive, but a backlog, such as "docker logs" starts with,
 * brings hours of work at once. No window may start inside one. These limits tell it from live output. */
#define BACKLOG_GAP (5 * MSEC)
#define BACKLOG_AT_START (250 * MSEC)
#define BACKLOG_LINE_TIME (MSEC / 2)

static void start_over(Rate *rate, RateSample sample) {
    *rate = (Rate){ .from = sample, .next = sample, .last = sample, .began = sample.moment.time };
}

static bool came_with_last(const Rate *rate, Moment moment) {
    const int64_t gap = moment.time - rate->last.moment.time;
    if (moment.timing != TIMING_ARRIVAL)
        return gap == 0;
    return gap <= BACKLOG_GAP || moment.time - rate->began < BACKLOG_AT_START;
}

static void move_window(Rate *rate, RateSample sample, int64_t window) {
    const int64_t last = rate->last.moment.time;
    if (came_with_last(rate, sample.moment)) {
        if (rate->from.moment.time == last)
            rate->from = sample;
        if (rate->next.moment.time == last)
            rate->next = sample;
    } else if (sample.moment.time - rate->next.moment.time >= window) {
        rate->from = sample.moment.time - last >= window ? rate->last : rate->next;
        rate->next = sample;
    }
    rate->last = sample;
}

int64_t rate_update(Rate *rate, RateSample sample, int64_t window_min) {
    const Moment moment = sample.moment;
    if (moment.timing == TIMING_NONE)
        return ABSENT;
    if (moment.timing != rate->last.moment.timing || moment.time < rate->last.moment.time ||
        sample.count < rate->last.count) {
        start_over(rate, sample);
        return ABSENT;
    }

    const int64_t window = MAX(window_min, moment.timing == TIMING_SECONDS ? 3 * SECOND : SECOND);
    move_window(rate, sample, window);
    const int64_t span = moment.time - rate->from.moment.time;
    if (span < window / 2)
        return ABSENT;
    if (moment.timing == TIMING_ARRIVAL && sample.lines - rate->from.lines > span / BACKLOG_LINE_TIME) {
        start_over(rate, sample);
        return ABSENT;
    }
    const double seconds = (double) span / (double) SECOND;
    return (int64_t) ((double) (sample.count - rate->from.count) / seconds * (double) RATE_UNIT + 0.5);
}
