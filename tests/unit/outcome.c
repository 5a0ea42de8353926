#include "../../bin/fuzz-launch/outcome.h"

#include <time.h>

#include "../../bin/fuzzctl/until.h"
#include "base/file.h"
#include "base/splitter.h"
#include "unit.h"

static Reason classify_log(const char *name, int64_t status) {
    AUTO_FREE char *path = xasprintf("tests/data/logs/%s.log", name);
    CLEANUP(splitter_done) Splitter splitter = { .limit = 4096 };
    CLEANUP(buffer_done) Buffer text = { 0 };
    Signs signs = { 0 };

    assert_int_equal(file_read(path, 16 * MIB, &text), 0);
    const char *data = text.data;
    for (Line line; splitter_next(&splitter, &data, &text.size, &line);)
        libfuzzer_engine.read_line(&signs, line.text);
    return outcome_classify(REASON_NONE, &(Ending){ .status = status }, &signs, false);
}

static void real_endings_get_their_reasons(void **state) {
    static const struct {
        const char *log;
        int64_t status;
        Reason reason;
    } cases[] = {
        { "libfuzzer14-abort", 77, REASON_FINDING },
        { "libfuzzer14-crash", 1, REASON_FINDING },
        { "libfuzzer14-fork-crash", 1, REASON_FINDING },
        { "libfuzzer14-jobs2-crash", 1, REASON_FINDING },
        { "libfuzzer14-oom-malloc", 71, REASON_FINDING },
        { "libfuzzer14-seed-crash", 1, REASON_FINDING },
        { "libfuzzer14-target-exit", 77, REASON_FINDING },
        { "libfuzzer19-leak", 77, REASON_FINDING },
        { "libfuzzer19-timeout", 70, REASON_FINDING },
        { "libfuzzer14-plain-done", 0, REASON_COMPLETED },
        { "libfuzzer14-jobs2", 0, REASON_COMPLETED },
        { "libfuzzer14-fork-ignore-crashes", 1, REASON_COMPLETED },
        { "libfuzzer14-fork-timeout", 70, REASON_COMPLETED },
        { "libfuzzer19-fork-oom", 71, REASON_COMPLETED },
        { "libfuzzer19-slow-unit", 0, REASON_COMPLETED },
        { "libfuzzer14-sigint", 72, REASON_INTERRUPTED },
        { "libfuzzer14-sigusr1", 0, REASON_INTERRUPTED },
        { "libfuzzer14-fork-sigint-group", 2, REASON_INTERRUPTED },
        { "libfuzzer19-fork-sigterm", 72, REASON_INTERRUPTED },
        { "libfuzzer19-fork-sigusr1", 0, REASON_INTERRUPTED },
        { "libfuzzer19-sigkill", 137, REASON_ERROR },
        { "libfuzzer19-sighup", 129, REASON_ERROR },
        { "libfuzzer14-missing-corpus-dir", 1, REASON_START_FAILED },
        { "libfuzzer19-artifact-dir-missing", 1, REASON_START_FAILED },
        { "libfuzzer14-reproduce-ok", 0, REASON_EARLY_EXIT },
    };
    (void) state;
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
        if (classify_log(cases[i].log, cases[i].status) != cases[i].reason)
            fail_msg("%s is %s", cases[i].log, reason_names[classify_log(cases[i].log, cases[i].status)]);
}

static int64_t count_outlived(const Engine *engine, const char *text) {
    AUTO_FREE char *copy = xstrdup(text);
    Signs signs = { 0 };

    for (char *rest = copy; rest;)
        engine->read_line(&signs, strsep(&rest, "\n"));
    outlived_interrupt(&signs.outlived);
    return signs.outlived.count;
}

static void only_reports_that_the_engine_outlives_are_counted(void **state) {
#define STATUS "#9\tNEW    cov: 3 ft: 3 corp: 1/1b lim: 4 exec/s: 0 rss: 30Mb\n"
#define UBSAN "a.c:3:5: runtime error: division by zero\n"
    static const struct {
        const char *text;
        int64_t count;
    } cases[] = {
        { UBSAN UBSAN STATUS, 2 },
        { "(/out/toy+0x43e2a3): runtime error: shift exponent -1 is negative\n" STATUS, 1 },
        { "==1==ERROR: AddressSanitizer: heap-use-after-free on address 0x60\n" STATUS, 1 },
        { "==1==WARNING: MemorySanitizer: use-of-uninitialized-value\n" STATUS, 1 },
        { "WARNING: ThreadSanitizer: data race (pid=1)\nSUMMARY: ThreadSanitizer: data race", 1 },
        { STATUS "==1==ERROR: AddressSanitizer: SEGV on unknown address 0x0\n    #0 0x4011d6", 0 },
        { UBSAN "SUMMARY: a\nartifact_prefix='./'; Test unit written to ./crash-1\n" STATUS, 0 },
        { "INFO: -fork=2: fuzzing in separate process(s)\n" UBSAN STATUS, 0 },
        { "panic: runtime error: index out of range\na_test.go:9: runtime error: recovered\n" STATUS, 0 },
    };
    (void) state;
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        assert_int_equal(count_outlived(&libfuzzer_engine, cases[i].text), cases[i].count);
        assert_int_equal(count_outlived(&command_engine, cases[i].text), cases[i].count);
    }
}

static void the_backoff_doubles_from_a_second_to_a_minute(void **state) {
    static const int64_t seconds[] = { 1, 2, 4, 8, 16, 32, 60, 60 };
    (void) state;
    for (size_t i = 0; i < ARRAY_SIZE(seconds); i++) {
        const Step step =
            outcome_decide(&(Outcome){ REASON_ERROR, .retries_left = 1, .retries_spent = (int64_t) i });
        assert_int_equal(step.delay, seconds[i] * SECOND);
    }
    assert_int_equal(
        outcome_decide(&(Outcome){ REASON_ERROR, .retries_left = 1, .retries_spent = 999999 }).delay, MINUTE);
}

static void every_step_is_a_legal_move(void **state) {
    (void) state;
    for (Reason reason = 0; reason < REASON_COUNT; reason++)
        for (int left = 0; left <= 1; left++)
            for (State from = STATE_STARTING; from <= STATE_RUNNING; from++) {
                const Step step = outcome_decide(&(Outcome){ reason, .retries_left = left });
                assert_true(!step.crashed || state_may_move(from, STATE_CRASHED));
                assert_true(state_may_move(step.crashed ? STATE_CRASHED : from, step.next));
                assert_true(!step.spends_retry || left > 0);
            }
}

static void expect_flags(const char *given, int64_t millicores, const char *wanted) {
    CLEANUP(engine_setup_done) EngineSetup setup = { .corpus = xstrdup("C") };
    AUTO_FREE char *words = xstrdup(given);
    CLEANUP(target_done) Target target = { .settings = { .millicores = millicores, .memory = 1000 * MIB },
                                           .directory = xstrdup("/") };
    Error error;

    for (char *rest = words; rest;)
        strv_add(&target.command, strsep(&rest, " "));
    assert_int_equal(libfuzzer_engine.set_up(&setup, &target, &(Places){ .artifacts = "A" }, &error), 0);
    AUTO_FREE char *joined = strv_join(&setup.command, " ");
    assert_string_equal(joined + strlen("f "), wanted);
    assert_true(setup.rss_limit <= 800 * MIB);
}

static void workers_times_the_rss_limit_stay_under_the_memory(void **state) {
    (void) state;
#define REST " -print_final_stats=1 -artifact_prefix=A/"
    expect_flags("f", 1900, "-rss_limit_mb=800 -timeout=60" REST " C");
    expect_flags("f", 4000, "-fork=4 -rss_limit_mb=200 -timeout=60" REST " C");
    expect_flags("f -fork=8 -timeout=5", 1000, "-fork=8 -timeout=5 -rss_limit_mb=100" REST " C");
    expect_flags("f -rss_limit_mb=0", 1000, "-rss_limit_mb=0 -rss_limit_mb=800 -timeout=60" REST " C");
    expect_flags("f -rss_limit_mb=50 usr", 1000, "-rss_limit_mb=50 usr -rss_limit_mb=50 -timeout=60" REST);
    expect_flags("f -jobs=9 -workers=2", 2000,
                 "-jobs=9 -workers=2 -jobs=0 -fork=2 -rss_limit_mb=400 -timeout=60" REST " C");
    expect_flags("f -ignore_remaining_args=1 usr", 1000,
                 "-rss_limit_mb=800 -timeout=60" REST " C -ignore_remaining_args=1 usr");
}

static void until_is_the_next_such_time(void **state) {
    static const char *const cases[][2] = {
        { "18:30", "2026-03-27T17:30:00.000Z" },
        { "8:00", "2026-03-28T07:00:00.000Z" },
        { "Tomorrow 18:00", "2026-03-28T17:00:00.000Z" },
        { "mon 08:00", "2026-03-30T06:00:00.000Z" },
        { "Friday 08:00:30", "2026-04-03T06:00:30.000Z" },
        { "2026-04-01", "2026-03-31T22:00:00.000Z" },
        { "2026-04-01T09:00", "2026-04-01T07:00:00.000Z" },
        { "2026-04-01T09:00:00Z", "2026-04-01T09:00:00.000Z" },
        { "", NULL },
        { "25:00", NULL },
        { "2026-04-31 08:00", NULL },
        { "8", NULL },
        { "2026-03-27 08:00", NULL },
    };
    int64_t now, time;
    Error error;
    (void) state;

    /* A Friday afternoon, before the weekend in which the clocks go forward. */
    (void) setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
    tzset();
    assert_true(time_parse("2026-03-27T16:00:00Z", &now) > 0);
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        assert_int_equal(until_parse(cases[i][0], now, &time, &error) == 0, cases[i][1] != NULL);
        if (cases[i][1])
            assert_string_equal(time_format(time).text, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(real_endings_get_their_reasons),
        cmocka_unit_test(only_reports_that_the_engine_outlives_are_counted),
        cmocka_unit_test(the_backoff_doubles_from_a_second_to_a_minute),
        cmocka_unit_test(every_step_is_a_legal_move),
        cmocka_unit_test(workers_times_the_rss_limit_stay_under_the_memory),
        cmocka_unit_test(until_is_the_next_such_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
