/* What is charged for each history of a tree, with the clock passed in. */
#include "unit.h"

#include "base/clock.h"
#include "fuzzwatch/account.h"

enum {
    THREADS_MAX = 2
};

/* One look at the tree, in milliseconds. Threads end at the first with no id. */
typedef struct Look {
    int64_t at;
    ThreadSample threads[THREADS_MAX];
    int64_t cpu;
} Look;

/* clang-format off */
#define ASLEEP(...) { .state = THREAD_ASLEEP, .id = __VA_ARGS__ }
#define RUNNABLE(...) { .state = THREAD_RUNNABLE, .id = __VA_ARGS__ }
#define STOPPED(...) { .state = THREAD_STOPPED, .id = __VA_ARGS__ }
#define LOOK(time, ...) { .at = (time), .threads = { __VA_ARGS__ } }
/* clang-format on */
#define REPLAY(...) replay((Look[]){ __VA_ARGS__ }, ARRAY_SIZE(((Look[]){ __VA_ARGS__ })))

static FuzzwatchReport replay(Look *looks, size_t count) {
    TimeAccount account = { .tick = 100 * MSEC };
    TreeSnapshot before = { 0 };

    for (size_t i = 0; i < count; i++) {
        TreeSnapshot after = { .threads = looks[i].threads, .cpu = looks[i].cpu * MSEC };
        for (; after.count < THREADS_MAX && after.threads[after.count].id; after.count++) {
            after.threads[after.count].ran *= MSEC;
            after.threads[after.count].waited *= MSEC;
        }
        if (i > 0)
            fuzzwatch_account_charge(&account, &before, &after, (looks[i].at - looks[i - 1].at) * MSEC);
        before = after;
    }
    assert_int_equal(account.report.scheduled + account.report.lost, account.report.wall);
    return account.report;
}

static void assert_lost(FuzzwatchReport report, int64_t milliseconds) {
    assert_int_equal(report.lost, milliseconds * MSEC);
}

static void sleeping_and_running_are_scheduled(void **state) {
    (void) state;
    assert_lost(REPLAY(LOOK(0, ASLEEP(1)), LOOK(100, ASLEEP(1)), LOOK(500, ASLEEP(1))), 0);
    assert_lost(REPLAY(LOOK(0, RUNNABLE(1)), LOOK(100, RUNNABLE(1, .ran = 100))), 0);
    assert_lost(REPLAY(LOOK(0, RUNNABLE(1)), LOOK(100, RUNNABLE(1, .ran = 50, .sleeps = 9))), 0);
}

static void a_freeze_of_the_watcher_is_charged_at_resume_and_once(void **state) {
    (void) state;
    const FuzzwatchReport report = REPLAY(LOOK(0, ASLEEP(1)), LOOK(306, ASLEEP(1)), LOOK(3306, ASLEEP(1)));
    assert_lost(report, 2900);
    assert_int_equal(report.longest_stall, 2900 * MSEC);
    assert_int_equal(fuzzwatch_verdict(1500 * MSEC, report.wall, report.lost), FUZZWATCH_CONTINUE);
    assert_lost(REPLAY(LOOK(0, ASLEEP(1)), LOOK(3000, ASLEEP(1)), LOOK(3100, ASLEEP(1))), 2900);
}

static void a_late_watcher_does_not_excuse_a_spinner(void **state) {
    (void) state;
    assert_lost(REPLAY(LOOK(0, RUNNABLE(1)), LOOK(3000, RUNNABLE(1, .ran = 3000))), 0);
}

static void a_wait_is_charged_before_the_kernel_tells_of_it_and_once(void **state) {
    (void) state;
    const FuzzwatchReport report =
        REPLAY(LOOK(0, RUNNABLE(1)), LOOK(100, RUNNABLE(1)), LOOK(200, RUNNABLE(1)),
               LOOK(300, ASLEEP(1, .ran = 5, .waited = 230, .sleeps = 1)),
               LOOK(400, ASLEEP(1, .ran = 5, .waited = 230, .sleeps = 1)));
    assert_lost(report, 230);
    assert_int_equal(report.longest_stall, 230 * MSEC);
}

static void a_wait_that_began_between_looks_is_made_up_for(void **state) {
    (void) state;
    assert_lost(REPLAY(LOOK(0, ASLEEP(1)), LOOK(100, RUNNABLE(1)),
                       LOOK(200, ASLEEP(1, .ran = 10, .waited = 170, .sleeps = 1)),
                       LOOK(300, ASLEEP(1, .ran = 10, .waited = 170, .sleeps = 1))),
                170);
}

static void a_stop_is_lost_from_the_look_before_to_the_look_after(void **state) {
    (void) state;
    assert_lost(REPLAY(LOOK(0, ASLEEP(1), ASLEEP(2)), LOOK(100, ASLEEP(1), STOPPED(2)),
                       LOOK(200, ASLEEP(1), ASLEEP(2)), LOOK(300, ASLEEP(1), ASLEEP(2))),
                200);
}

static void threads_that_wait_only_for_each_other_lose_nothing(void **state) {
    (void) state;
    assert_lost(REPLAY(LOOK(0, RUNNABLE(1), RUNNABLE(2)),
                       LOOK(100, RUNNABLE(1, .ran = 50, .waited = 50), RUNNABLE(2, .ran = 50, .waited = 50))),
                0);
    assert_lost(REPLAY(LOOK(0, RUNNABLE(1), RUNNABLE(2)),
                       LOOK(100, RUNNABLE(1, .ran = 5, .waited = 95), RUNNABLE(2, .ran = 5, .waited = 95))),
                90);
}

static void short_lived_children_count_by_the_cpu_that_they_leave(void **state) {
    (void) state;
    assert_lost(REPLAY(LOOK(0, ASLEEP(1), RUNNABLE(2)), { 100, { ASLEEP(1), RUNNABLE(3) }, .cpu = 100 }), 0);
    assert_lost(REPLAY(LOOK(0, ASLEEP(1), RUNNABLE(2)), { 100, { ASLEEP(1) }, .cpu = 10 }), 90);
}

static void a_reused_id_is_a_new_thread(void **state) {
    (void) state;
    const FuzzwatchReport report = REPLAY(LOOK(0, ASLEEP(1, .ran = 900)), LOOK(100, RUNNABLE(1, .ran = 2)));
    assert_lost(report, 98);
    assert_int_equal(report.cpu, 2 * MSEC);
}

static void cpu_time_that_comes_in_steps_evens_out(void **state) {
    (void) state;
    assert_lost(
        REPLAY(LOOK(0, RUNNABLE(1)), LOOK(15, RUNNABLE(1, .ran = 20)), LOOK(30, RUNNABLE(1, .ran = 30))), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sleeping_and_running_are_scheduled),
        cmocka_unit_test(a_freeze_of_the_watcher_is_charged_at_resume_and_once),
        cmocka_unit_test(a_late_watcher_does_not_excuse_a_spinner),
        cmocka_unit_test(a_wait_is_charged_before_the_kernel_tells_of_it_and_once),
        cmocka_unit_test(a_wait_that_began_between_looks_is_made_up_for),
        cmocka_unit_test(a_stop_is_lost_from_the_look_before_to_the_look_after),
        cmocka_unit_test(threads_that_wait_only_for_each_other_lose_nothing),
        cmocka_unit_test(short_lived_children_count_by_the_cpu_that_they_leave),
        cmocka_unit_test(a_reused_id_is_a_new_thread),
        cmocka_unit_test(cpu_time_that_comes_in_steps_evens_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
