#include "policy/standing.h"

#include "base/quantity.h"
#include "unit.h"

/* Two cores at priority 4, so that each second of a turn costs half a second. */
static Standing queued(int64_t id, int64_t share) {
    return (Standing){ .id = id,
                       .state = STATE_QUEUED,
                       .millicores = 2000,
                       .memory = 1,
                       .priority = 4,
                       .slice = MINUTE,
                       .ticket = id,
                       .share = share };
}

static Standing running(int64_t id, int64_t share, int64_t turn_time) {
    Standing standing = queued(id, share);
    standing.state = STATE_RUNNING;
    standing.reserved = true;
    standing.turn_time = turn_time;
    return standing;
}

static Standing moved(Standing standing, State to) {
    return standing_after_move(standing, to, 99, NULL, 0);
}

static void a_turn_is_charged_when_the_reservation_is_given_up(void **state) {
    (void) state;
    for (State to = 0; to < STATE_COUNT; to++) {
        const bool ends = to == STATE_QUEUED || to == STATE_COMPLETED || to == STATE_FAILED;
        const Standing after = moved(running(1, 7, 10 * SECOND), to);

        assert_int_equal(after.state, to);
        assert_int_equal(after.reserved, !ends);
        assert_int_equal(after.turns, ends);
        assert_int_equal(after.share, ends ? 7 + 5 * SECOND : 7);
        assert_int_equal(after.turn_time, ends ? 0 : 10 * SECOND);
        assert_int_equal(after.ticket, to == STATE_QUEUED ? 99 : 1);
    }
}

static void only_admission_gives_a_reservation(void **state) {
    (void) state;
    for (State to = STATE_STARTING; to < STATE_COUNT; to++) {
        const Standing after = moved(queued(1, 7), to);

        assert_int_equal(after.reserved, to == STATE_STARTING);
        assert_int_equal(after.ticket, 99);
        assert_int_equal(after.turns, 0);
        assert_int_equal(after.share, 7);
    }
}

static void unused_cpu_time_is_refunded_up_to_half(void **state) {
    static const struct {
        int64_t cpu_time, share;
    } cases[] = {
        { 20 * SECOND, 0 },  { 25 * SECOND, 0 }, { 16 * SECOND, -SECOND }, { 10 * SECOND, -2500 * MSEC },
        { 0, -2500 * MSEC }, { ABSENT, 0 },
    };
    (void) state;

    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        const Standing after = standing_after_time(running(1, 0, SECOND), 10 * SECOND, cases[i].cpu_time);
        assert_int_equal(after.share, cases[i].share);
        assert_int_equal(after.turn_time, 11 * SECOND);
    }
}

static void time_in_the_queue_costs_nothing(void **state) {
    const Standing after = standing_after_time(queued(1, 7), 10 * SECOND, 0);
    (void) state;
    assert_int_equal(after.share, 7);
    assert_int_equal(after.turn_time, 0);
}

static void a_newcomer_starts_with_the_lowest_share_of_those_that_take_turns(void **state) {
    Standing live[] = { queued(1, 0), queued(2, 9 * SECOND), running(3, SECOND, 10 * SECOND),
                        queued(4, 1), queued(5, 2),          queued(6, 3) };
    (void) state;
    live[3].slice = ABSENT;
    live[4].state = STATE_PAUSED;
    live[5].held = true;

    const Standing after = standing_after_creation(live[0], 99, live, ARRAY_SIZE(live));
    assert_int_equal(after.share, 6 * SECOND);
    assert_int_equal(after.ticket, 99);
    assert_int_equal(standing_after_creation(live[0], 99, live, 1).share, 0);
}

static void only_a_pause_raises_a_share_and_none_lowers_it(void **state) {
    const Standing others[] = { queued(2, 50) };
    Standing behind = running(1, 7, 0), ahead = running(1, 70, 0);
    (void) state;

    assert_int_equal(standing_after_move(behind, STATE_RESTARTING, 99, others, 1).share, 7);
    behind.state = ahead.state = STATE_PAUSED;
    assert_int_equal(standing_after_move(behind, STATE_RESTARTING, 99, others, 1).share, 50);
    assert_int_equal(standing_after_move(ahead, STATE_RESTARTING, 99, others, 1).share, 70);
}

static void a_late_slice_caps_the_time_that_is_charged(void **state) {
    (void) state;
    assert_int_equal(standing_with_slice(running(1, 0, HOUR), MINUTE).turn_time, MINUTE);
    assert_int_equal(standing_with_slice(running(1, 0, SECOND), MINUTE).turn_time, SECOND);
}

static void a_turn_is_over_after_its_slice_but_not_while_starting(void **state) {
    Standing standing = running(1, 0, MINUTE - 1);
    (void) state;

    assert_false(standing_to_job(&standing).turn_is_over);
    standing.turn_time = MINUTE;
    assert_true(standing_to_job(&standing).turn_is_over);
    assert_int_equal(standing_to_job(&standing).turn_cost, 30 * SECOND);
    standing.state = STATE_STARTING;
    assert_false(standing_to_job(&standing).turn_is_over);
}

static void a_request_changes_what_a_campaign_is_to_the_plan(void **state) {
    static const JobState of_holder[REQUEST_COUNT] = {
        [REQUEST_NONE] = JOB_HOLDING,
        [REQUEST_YIELD] = JOB_LEAVING,
        [REQUEST_PAUSE] = JOB_PINNED,
        [REQUEST_STOP] = JOB_LEAVING,
    };
    (void) state;

    for (Request request = 0; request < REQUEST_COUNT; request++) {
        Standing holder = running(1, 0, 0), waiter = queued(2, 0);
        holder.request = waiter.request = request;
        assert_true(standing_is_job(&holder));
        assert_int_equal(standing_to_job(&holder).state, of_holder[request]);
        assert_int_equal(standing_is_job(&waiter), request == REQUEST_NONE);
        waiter.held = true;
        assert_false(standing_is_job(&waiter));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_turn_is_charged_when_the_reservation_is_given_up),
        cmocka_unit_test(only_admission_gives_a_reservation),
        cmocka_unit_test(unused_cpu_time_is_refunded_up_to_half),
        cmocka_unit_test(time_in_the_queue_costs_nothing),
        cmocka_unit_test(a_newcomer_starts_with_the_lowest_share_of_those_that_take_turns),
        cmocka_unit_test(only_a_pause_raises_a_share_and_none_lowers_it),
        cmocka_unit_test(a_late_slice_caps_the_time_that_is_charged),
        cmocka_unit_test(a_turn_is_over_after_its_slice_but_not_while_starting),
        cmocka_unit_test(a_request_changes_what_a_campaign_is_to_the_plan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
