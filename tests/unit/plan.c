#include "policy/plan.h"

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

typedef struct Host {
    Resources budget;
    Job jobs[JOBS_MAX];
    size_t count;
    int64_t ticket;
    int64_t turn_time[JOBS_MAX];
    int64_t used[JOBS_MAX]; /* in core-steps */
} Host;

/* Carries out plans until they rest, checking the budget, and then lets a tenth of a slice pass. */
static void host_step(Host *host) {
    Verdict verdicts[JOBS_MAX];

    for (int changes = 1, rounds = 0; changes > 0; assert_true(++rounds < 100)) {
        Resources held = { 0 };
        plan_make(host->budget, host->jobs, host->count, verdicts);
        changes = 0;
        for (size_t i = 0; i < host->count; i++) {
            Job *job = &host->jobs[i];
            if (job->state != JOB_WAITING || verdicts[i] == VERDICT_ADMIT)
                held = resources_plus(held, job->needs);
            if (verdicts[i] != VERDICT_ADMIT && verdicts[i] != VERDICT_YIELD)
                continue;
            job->state = verdicts[i] == VERDICT_ADMIT ? JOB_HOLDING : JOB_WAITING;
            job->ticket = ++host->ticket;
            job->turns += verdicts[i] == VERDICT_YIELD;
            job->share += job->turn_cost;
            job->turn_cost = host->turn_time[i] = 0;
            job->turn_is_over = false;
            changes++;
        }
        assert_true(resources_fit(held, host->budget));
    }
    for (size_t i = 0; i < host->count; i++) {
        Job *job = &host->jobs[i];
        if (job->state == JOB_WAITING)
            continue;
        host->used[i] += job->needs.millicores / 1000;
        host->turn_time[i] += SLICE / 10;
        job->turn_cost = turn_cost(host->turn_time[i], job->needs.millicores, job->priority);
        job->turn_is_over = host->turn_time[i] >= SLICE;
    }
}

static void time_follows_priority_whatever_the_sizes(void **state) {
    (void) state;
    for (unsigned seed = 1; seed <= 20; seed++) {
        Host host = { .budget = { 8000, 100 }, .count = JOBS_MAX, .ticket = JOBS_MAX };
        double least = 1e18, most = 0;
        unsigned random = seed;

        for (size_t i = 0; i < JOBS_MAX; i++) {
            const int64_t cores = seed % 2 == 0 && rand_r(&random) % 4 == 0 ? 2 + rand_r(&random) % 7 : 1;
            host.jobs[i] = waiting((int64_t) i + 1, cores, 1 + rand_r(&random) % 10);
            host.jobs[i].sliced = true;
        }
        for (int step = 0; step < 20000; step++)
            host_step(&host);
        for (size_t i = 0; i < JOBS_MAX; i++) {
            least = MIN(least, (double) host.used[i] / (double) host.jobs[i].priority);
            most = MAX(most, (double) host.used[i] / (double) host.jobs[i].priority);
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
        cmocka_unit_test(time_follows_priority_whatever_the_sizes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
