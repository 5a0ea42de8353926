#include "policy/plan.h"

#include "base/quantity.h"
#include "policy/standing.h"
#include "unit.h"

enum {
    JOBS_MAX = 30,
    SLICE = 600000000,
};

static Job waiting(int64_t id, int64_t cores, int64_t priority) {
    return (Job){ .id = id, .needs = { cores * 1000, 1 }, .priority = priority, .ticket = id };
}

static Job holding(int64_t id, int64_t cores, int64_t ticket) {
    return (
        Job){ .id = id, .state = JOB_HOLDING, .needs = { cores * 1000, 1 }, .priority = 5, .ticket = ticket };
}

/* One letter for each verdict, in the order of the enum. */
static void expect(int64_t cores, const Job *jobs, const char *letters) {
    Verdict verdicts[JOBS_MAX];
    char found[JOBS_MAX + 1] = "";

    plan_make((Resources){ cores * 1000, 100 }, jobs, strlen(letters), verdicts);
    for (size_t i = 0; i < strlen(letters); i++)
        found[i] = "kyAncmL"[verdicts[i]];
    assert_string_equal(found, letters);
}

static void priority_goes_first_and_then_arrival(void **state) {
    (void) state;
    expect(
        3,
        (Job[]){ waiting(6, 1, 5), waiting(5, 1, 5), waiting(4, 1, 5), waiting(3, 1, 5), waiting(9, 1, 6) },
        "ccAAA");
}

static void each_resource_must_fit(void **state) {
    Job hungry = waiting(2, 1, 5), greedy = waiting(3, 1, 5);
    (void) state;
    hungry.needs.memory = 100;
    greedy.needs.memory = INT64_MAX;
    expect(4, (Job[]){ holding(1, 1, 1), hungry, greedy, waiting(4, 5, 10), waiting(5, 1, 1) }, "kmLLA");
}

static void a_higher_priority_evicts_nobody_who_came_first(void **state) {
    (void) state;
    expect(1, (Job[]){ holding(1, 1, 1), waiting(2, 1, 10) }, "kc");
}

static void a_gap_is_filled_and_given_back(void **state) {
    Job leaving = holding(3, 1, 4);
    (void) state;
    leaving.state = JOB_LEAVING;

    expect(2, (Job[]){ holding(1, 1, 1), waiting(2, 2, 5), waiting(3, 1, 5) }, "kcA");
    expect(2, (Job[]){ holding(1, 1, 1), waiting(2, 2, 5), holding(3, 1, 4) }, "kck");
    /* The free core is not lent out again while the large one is about to need it. */
    expect(2, (Job[]){ waiting(2, 2, 5), holding(3, 1, 4), waiting(5, 1, 5) }, "nyc");
    expect(2, (Job[]){ waiting(2, 2, 5), leaving, waiting(5, 1, 5) }, "nkc");
}

static void a_paused_job_keeps_its_reservation(void **state) {
    Job paused = holding(3, 1, 4);
    (void) state;
    paused.state = JOB_PINNED;
    paused.sliced = paused.turn_is_over = true;
    expect(1, (Job[]){ waiting(2, 1, 5), paused }, "ck");
}

static void a_turn_ends_only_for_someone_who_waits(void **state) {
    Job over = holding(1, 1, 1), other = holding(2, 1, 2);
    (void) state;
    over.sliced = over.turn_is_over = other.sliced = other.turn_is_over = true;
    over.turn_cost = 9;
    other.turn_cost = 8;
    expect(2, (Job[]){ over, other }, "kk");
    expect(2, (Job[]){ over, other, waiting(3, 1, 5) }, "ykn");
}

static void a_build_takes_its_cpus_from_campaigns_of_any_priority(void **state) {
    (void) state;
    expect(2, (Job[]){ holding(1, 1, 1), holding(2, 1, 2), plan_build_job(1000) }, "kyn");
    expect(2, (Job[]){ holding(1, 1, 1), waiting(2, 1, 10), plan_build_job(1000) }, "kcA");
}

static void turns_are_taken_in_what_the_unsliced_and_the_paused_leave(void **state) {
    Job jobs[] = { holding(1, 1, 1), holding(2, 2, 2), holding(3, 4, 3), waiting(4, 8, 5) };
    (void) state;
    jobs[1].sliced = jobs[2].sliced = true;
    jobs[2].state = JOB_PINNED;

    const Resources room = plan_room_for_turns((Resources){ 16000, 100 }, jobs, ARRAY_SIZE(jobs));
    assert_int_equal(room.millicores, 11000);
    assert_int_equal(room.memory, 98);
}

typedef struct Host {
    Resources budget;
    Standing campaigns[JOBS_MAX];
    int64_t ticket;
    int64_t used[JOBS_MAX]; /* in core-steps */
} Host;

static void host_move(Host *host, size_t i, State to) {
    host->campaigns[i] =
        standing_after_move(host->campaigns[i], to, ++host->ticket, host->campaigns, JOBS_MAX);
}

/* Carries out plans until one changes nothing, checking the budget, and then lets a tenth of a slice pass. */
static void host_step(Host *host) {
    Verdict verdicts[JOBS_MAX];
    Job jobs[JOBS_MAX];

    for (int changes = 1, rounds = 0; changes > 0; assert_true(++rounds < 100)) {
        Resources held = { 0 };
        for (size_t i = 0; i < JOBS_MAX; i++)
            jobs[i] = standing_to_job(&host->campaigns[i]);
        plan_make(host->budget, jobs, JOBS_MAX, verdicts);
        changes = 0;
        for (size_t i = 0; i < JOBS_MAX; i++) {
            if (jobs[i].state != JOB_WAITING || verdicts[i] == VERDICT_ADMIT)
                held = resources_plus(held, jobs[i].needs);
            if (verdicts[i] == VERDICT_ADMIT) {
                host_move(host, i, STATE_STARTING);
                host_move(host, i, STATE_RUNNING);
            } else if (verdicts[i] == VERDICT_YIELD)
                host_move(host, i, STATE_QUEUED);
            changes += verdicts[i] == VERDICT_ADMIT || verdicts[i] == VERDICT_YIELD;
        }
        assert_true(resources_fit(held, host->budget));
    }
    for (size_t i = 0; i < JOBS_MAX; i++) {
        if (host->campaigns[i].reserved)
            host->used[i] += host->campaigns[i].millicores / 1000;
        host->campaigns[i] = standing_after_time(host->campaigns[i], SLICE / 10, ABSENT);
    }
}

static void time_follows_priority_whatever_the_sizes(void **state) {
    (void) state;
    for (unsigned seed = 1; seed <= 20; seed++) {
        Host host = { .budget = { 8000, 100 }, .ticket = JOBS_MAX };
        double least = 1e18, most = 0;
        unsigned random = seed;

        for (size_t i = 0; i < JOBS_MAX; i++) {
            const int64_t cores = seed % 2 == 0 && rand_r(&random) % 4 == 0 ? 2 + rand_r(&random) % 7 : 1;
            host.campaigns[i] = (Standing){ .id = (int64_t) i + 1,
                                            .millicores = cores * 1000,
                                            .memory = 1,
                                            .priority = 1 + rand_r(&random) % 10,
                                            .slice = SLICE,
                                            .ticket = (int64_t) i + 1 };
        }
        for (int step = 0; step < 20000; step++)
            host_step(&host);
        for (size_t i = 0; i < JOBS_MAX; i++) {
            least = MIN(least, (double) host.used[i] / (double) host.campaigns[i].priority);
            most = MAX(most, (double) host.used[i] / (double) host.campaigns[i].priority);
        }
        assert_true(most < least * 1.1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(priority_goes_first_and_then_arrival),
        cmocka_unit_test(each_resource_must_fit),
        cmocka_unit_test(a_higher_priority_evicts_nobody_who_came_first),
        cmocka_unit_test(a_gap_is_filled_and_given_back),
        cmocka_unit_test(a_paused_job_keeps_its_reservation),
        cmocka_unit_test(a_turn_ends_only_for_someone_who_waits),
        cmocka_unit_test(a_build_takes_its_cpus_from_campaigns_of_any_priority),
        cmocka_unit_test(turns_are_taken_in_what_the_unsliced_and_the_paused_leave),
        cmocka_unit_test(time_follows_priority_whatever_the_sizes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
