/* What depends on when lines arrive, and on where a read ends. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <inttypes.h>

#include "../../bin/fuzzlog2prom/reader.h"

#define START (INT64_C(1800000000) * SECOND)
#define READER(name)                                                                                         \
    CLEANUP(log_reader_done) LogReader name;                                                                 \
    log_reader_init(&(name), &(LogOptions){ .events = true })

static void feed(LogReader *reader, const char *text) {
    log_reader_feed(reader, text, strlen(text), START);
}

static void pulse(LogReader *reader, int64_t after, int64_t count) {
    AUTO_FREE char *line = xasprintf("#%" PRId64 "\tpulse  cov: 1 exec/s: 33379 rss: 1Mb\n", count);
    log_reader_feed(reader, line, strlen(line), START + after);
}

static int64_t executions(const LogReader *reader) {
    return reader->fuzzers.items[0]->totals.shown.counters[COUNTER_EXECUTIONS];
}

static int64_t rate(const LogReader *reader) {
    const int64_t value = reader->fuzzers.items[0]->totals.shown.gauges[GAUGE_RATE];
    return value < 0 ? ABSENT : value / RATE_UNIT;
}

static void rate_follows_a_slowdown(void **state) {
    (void) state;
    READER(reader);
    for (int64_t i = 0; i <= 100; i++)
        pulse(&reader, i * 100 * MSEC, i * 3000);
    assert_int_equal(rate(&reader), 30000);
    for (int64_t i = 1; i <= 20; i++)
        pulse(&reader, (100 + i) * 100 * MSEC, 300000 + i * 5);
    assert_int_equal(rate(&reader), 50);
}

static void backlog_makes_no_rate(void **state) {
    (void) state;
    READER(reader);
    /* Three seconds of old lines, with a hiccup in each. */
    int64_t now = 0, count = 0;
    for (int i = 1; i <= 30000; i++) {
        pulse(&reader, now += i % 10000 == 5000 ? 30 * MSEC : 100, count += 1000);
        assert_int_equal(rate(&reader), ABSENT);
    }
    pulse(&reader, now + 10 * SECOND, count + 700);
    assert_int_equal(rate(&reader), 70);
}

static void restart_drops_the_rate(void **state) {
    (void) state;
    READER(reader);
    pulse(&reader, 0, 100);
    pulse(&reader, 2 * SECOND, 300);
    assert_int_equal(rate(&reader), 100);
    feed(&reader, "INFO: Seed: 1\nINFO: Loaded 1 modules (1)\n");
    pulse(&reader, 4 * SECOND, 900);
    assert_int_equal(rate(&reader), ABSENT);
    assert_int_equal(executions(&reader), 1200);
}

static void clock_that_steps_back_makes_no_rate(void **state) {
    (void) state;
    READER(reader);
    pulse(&reader, HOUR, 100);
    pulse(&reader, 0, 200);
    assert_int_equal(rate(&reader), ABSENT);
    pulse(&reader, 2 * SECOND, 260);
    assert_int_equal(rate(&reader), 30);
}

static void leap_is_believed_after_two_ticks(void **state) {
    (void) state;
    READER(reader);
    pulse(&reader, 0, 100);
    pulse(&reader, 2 * SECOND, 2000100);
    log_reader_tick(&reader);
    assert_int_equal(executions(&reader), 100);
    log_reader_tick(&reader);
    assert_int_equal(executions(&reader), 2000100);
    assert_int_equal(rate(&reader), 1000000);
}

static void incredible_leap_waits_for_a_higher_count(void **state) {
    (void) state;
    READER(reader);
    pulse(&reader, 0, 100);
    for (int i = 0; i < 3; i++) {
        pulse(&reader, 0, 900000000000);
        log_reader_tick(&reader);
        log_reader_tick(&reader);
    }
    assert_int_equal(executions(&reader), 100);
    pulse(&reader, 0, 900000000001);
    assert_int_equal(executions(&reader), 900000000001);
}

static void report_waits_for_a_slow_symbolizer(void **state) {
    (void) state;
    READER(reader);
    feed(&reader, "==1==ERROR: AddressSanitizer: SEGV\n");
    for (int i = 0; i < 100; i++)
        log_reader_tick(&reader);
    assert_int_equal(reader.events.size, 0);
    feed(&reader, "    #0 0x1 in parse\nartifact_prefix=''; Test unit written to crash-1\n");
    log_reader_tick(&reader);
    assert_non_null(strstr(buffer_text(&reader.events), "SEGV\\n    #0 0x1 in parse\\n"));
}

static void long_line_is_cut_the_same_in_any_reads(void **state) {
    (void) state;
    static const size_t sizes[] = { LINE_SIZE_MAX, LINE_SIZE_MAX + 1, 3 * (size_t) LINE_SIZE_MAX + 5 };
    static const size_t steps[] = { 1, 4097, LINE_SIZE_MAX, MIB };

    for (size_t s = 0; s < ARRAY_SIZE(sizes) * ARRAY_SIZE(steps); s++) {
        const size_t size = sizes[s / ARRAY_SIZE(steps)], step = steps[s % ARRAY_SIZE(steps)];
        CLEANUP(line_buffer_done) LineBuffer lines = { 0 };
        AUTO_FREE char *text = xcalloc(size + 1, 1);
        for (size_t i = 0; i < size; i++)
            text[i] = (char) ('A' + i % 53);
        text[size] = '\n';

        Span line = { NULL, NULL };
        for (size_t at = 0; !line.at; at += step)
            line = line_buffer_next(&lines, &(Span){ text + at, text + MIN(at + step, size + 1) });
        assert_int_equal(span_size(line), size > LINE_SIZE_MAX ? 2 * (size_t) LINE_END_SIZE : size);
        assert_memory_equal(line.at, text, LINE_END_SIZE);
        assert_memory_equal(line.end - LINE_END_SIZE, text + size - LINE_END_SIZE, LINE_END_SIZE);
    }
}

static void byte_order_mark_is_no_text(void **state) {
    (void) state;
    READER(reader);
    feed(&reader, "\xef\xbb\xbf"
                  "execs_done        : 12\r\n");
    assert_int_equal(executions(&reader), 12);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rate_follows_a_slowdown),
        cmocka_unit_test(backlog_makes_no_rate),
        cmocka_unit_test(restart_drops_the_rate),
        cmocka_unit_test(clock_that_steps_back_makes_no_rate),
        cmocka_unit_test(leap_is_believed_after_two_ticks),
        cmocka_unit_test(incredible_leap_waits_for_a_higher_count),
        cmocka_unit_test(report_waits_for_a_slow_symbolizer),
        cmocka_unit_test(long_line_is_cut_the_same_in_any_reads),
        cmocka_unit_test(byte_order_mark_is_no_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
