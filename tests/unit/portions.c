/* How the budget is divided by yield, and how turns bring that about. */
#include "policy/yield.h"

#include <stdlib.h>

#include "base/quantity.h"
#include "unit.h"

#define FLOOR 0.2
#define EXACT 1e-6

enum {
    CORE = 1000,
    CAMPAIGNS_MAX = 30,
};

static Claimant claimant(int64_t priority, Trend trend, double yield) {
    return (Claimant){ priority, CORE, trend, yield, HOUR };
}

static void portions_follow_the_manual(void **state) {
    const Claimant fast = claimant(5, TREND_GROWING, 300), slow = claimant(5, TREND_GROWING, 100),
                   urgent = claimant(10, TREND_GROWING, 100), idle = claimant(5, TREND_PLATEAU, 0),
                   fresh = claimant(5, TREND_NEW, ABSENT), dying = claimant(5, TREND_DYING, 900),
                   unmeasured = claimant(5, TREND_UNMEASURED, ABSENT);
    const Claimant young_and_idle = { 5, CORE, TREND_PLATEAU, 0, HOUR / 3 };
    const struct {
        int64_t cores;
        size_t count;
        Claimant claimants[4];
        double portions[4];
    } cases[] = {
        { 1, 2, { slow, urgent }, { 1.0 / 3, 2.0 / 3 } },
        { 1, 2, { fast, idle }, { 0.9, 0.1 } },
        { 1, 2, { idle, dying }, { 0.9, 0.1 } },
        { 1, 2, { dying, dying }, { 0.5, 0.5 } },
        { 1, 2, { fresh, unmeasured }, { 0.5, 0.5 } },
        { 1, 2, { idle, young_and_idle }, { 0.3, 0.7 } },
        { 1, 4, { fast, fresh, idle, idle }, { 0.45, 0.45, 0.05, 0.05 } },
        { 1, 4, { fast, unmeasured, idle, idle }, { 0.65, 0.25, 0.05, 0.05 } },
        { 1, 4, { fast, slow, idle, idle }, { 0.65, 0.25, 0.05, 0.05 } },
        /* What one core cannot use goes to the others, and if all fit, each has its own. */
        { 2, 3, { fast, idle, idle }, { 0.5, 0.25, 0.25 } },
        { 4, 2, { fast, dying }, { 0.25, 0.25 } },
    };
    (void) state;

    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        double portions[4];
        yield_divide(cases[i].cores * CORE, cases[i].claimants, cases[i].count, portions);
        for (size_t j = 0; j < cases[i].count; j++)
            assert_float_equal(portions[j], cases[i].portions[j], 0.001);
    }
}

/* From nothing up to what only a liar finds. */
static double random_yield(unsigned *random) {
    static const double scales[] = { 0, 1e-5, 1e-2, 1, 1e9 };
    const double scale = scales[(size_t) rand_r(random) % ARRAY_SIZE(scales)];
    return scale * (1 + rand_r(random) % 100);
}

static void portions_keep_floors_and_caps_and_waste_nothing(void **state) {
    (void) state;
    for (unsigned seed = 1; seed <= 2000; seed++) {
        unsigned random = seed;
        const size_t count = 1 + (size_t) rand_r(&random) % CAMPAIGNS_MAX;
        const int64_t budget = (int64_t) CORE * (4 + rand_r(&random) % 40);
        Claimant claimants[CAMPAIGNS_MAX];
        double portions[CAMPAIGNS_MAX], priorities = 0, wanted = 0, given = 0;

        for (size_t i = 0; i < count; i++) {
            claimants[i].priority = 1 + rand_r(&random) % 10;
            claimants[i].millicores = (int64_t) CORE / 2 * (1 + rand_r(&random) % 8);
            claimants[i].trend = (Trend) (rand_r(&random) % TREND_COUNT);
            claimants[i].yield = random_yield(&random);
            claimants[i].age = rand_r(&random) % 3 * (int64_t) (rand_r(&random) % 100) * HOUR;
            priorities += (double) claimants[i].priority;
        }
        yield_divide(budget, claimants, count, portions);
        for (size_t i = 0; i < count; i++) {
            const double cap = (double) claimants[i].millicores / (double) budget;
            assert_true(portions[i] <= cap + EXACT);
            assert_true(portions[i] >= MIN(FLOOR * (double) claimants[i].priority / priorities, cap) - EXACT);
            wanted += cap;
            given += portions[i];
        }
        assert_float_equal(given, MIN(wanted, 1), EXACT);
    }
}

/* Turns, as budgetd gives them out */

typedef struct Host {
    size_t count;
    int64_t cores;
    int64_t ticket;
    unsigned random;
    Claimant claimants[CAMPAIGNS_MAX];
    Standing standings[CAMPAIGNS_MAX];
    int64_t turn_lengths[CAMPAIGNS_MAX];
    double portions[CAMPAIGNS_MAX];
    double parts[CAMPAIGNS_MAX]; /* of the CPU time of the last host_run() */
} Host;

static Host host_new(unsigned seed, int64_t cores, size_t count) {
    Host host = { .count = count, .cores = cores, .random = seed };

    for (size_t i = 0; i < count; i++) {
        host.claimants[i] = claimant(1 + rand_r(&host.random) % 10, TREND_PLATEAU, 0);
        const Standing standing = { .id = (int64_t) i + 1,
                                    .state = STATE_QUEUED,
                                    .millicores = CORE,
                                    .priority = host.claimants[i].priority,
                                    .slice = 10 * MINUTE };
        host.standings[i] = standing_after_creation(standing, ++host.ticket, host.standings, i);
    }
    return host;
}

static void host_move(Host *host, size_t i, State to) {
    host->standings[i] =
        standing_after_move(host->standings[i], to, ++host->ticket, host->standings, host->count);
}

static void host_admit(Host *host) {
    Verdict verdicts[CAMPAIGNS_MAX];
    Job jobs[CAMPAIGNS_MAX];

    yield_divide(host->cores * CORE, host->claimants, host->count, host->portions);
    for (size_t i = 0; i < host->count; i++) {
        host->standings[i] =
            standing_with_weight(host->standings[i], host->portions[i], host->standings, host->count);
        jobs[i] = standing_to_job(&host->standings[i]);
    }
    plan_make((Resources){ host->cores * CORE, 0 }, jobs, host->count, verdicts);
    for (size_t i = 0; i < host->count; i++)
        if (verdicts[i] == VERDICT_ADMIT) {
            host_move(host, i, STATE_STARTING);
            host_move(host, i, STATE_RUNNING);
            host->turn_lengths[i] = (1 + rand_r(&host->random) % 60) * SECOND;
        } else if (verdicts[i] == VERDICT_YIELD)
            host_move(host, i, STATE_QUEUED);
}

/* Lets time pass until a turn ends, and returns how much that was. */
static int64_t host_step(Host *host) {
    int64_t step = INT64_MAX;

    for (size_t i = 0; i < host->count; i++)
        if (host->standings[i].reserved)
            step = MIN(step, host->turn_lengths[i] - host->standings[i].turn_time);
    for (size_t i = 0; i < host->count; i++)
        if (host->standings[i].reserved) {
            host->standings[i] = standing_after_time(host->standings[i], step, step);
            host->parts[i] += (double) step;
            if (host->standings[i].turn_time == host->turn_lengths[i])
                host_move(host, i, STATE_QUEUED);
        }
    return step;
}

/* change, unless it is NULL, is called after each turn. */
static void host_run(Host *host, int64_t duration, void (*change)(Host *)) {
    int64_t passed = 0;

    memset(host->parts, 0, sizeof host->parts);
    while (passed < duration) {
        host_admit(host);
        passed += host_step(host);
        if (change)
            change(host);
    }
    for (size_t i = 0; i < host->count; i++)
        host->parts[i] /= (double) (passed * host->cores);
}

static void cpu_time_follows_portions_as_they_change(void **state) {
    (void) state;
    for (unsigned seed = 1; seed <= 6; seed++) {
        Host host = host_new(seed, 1 + seed % 3, 8);
        for (int phase = 0; phase < 4; phase++) {
            for (size_t i = 0; i < host.count; i++)
                host.claimants[i].yield = random_yield(&host.random);
            host_run(&host, 8 * HOUR, NULL);
            for (size_t i = 0; i < host.count; i++)
                assert_float_equal(host.parts[i], host.portions[i], 0.015);
        }
    }
}

/* The first campaign claims a vast yield after one turn, and none after the next. */
static void boast_by_turns(Host *host) {
    host->claimants[0].yield = host->claimants[0].yield > 0 ? 0 : 1e9;
}

static void change_one_at_random(Host *host) {
    const size_t i = (size_t) rand_r(&host->random) % (host->count / 2);
    host->claimants[i].yield = random_yield(&host->random);
}

static void floors_hold_however_yields_swing(void **state) {
    void (*const changes[])(Host *) = { boast_by_turns, change_one_at_random };
    (void) state;

    for (unsigned seed = 1; seed <= 8; seed++) {
        Host host = host_new(seed, 1 + seed / 2 % 2, 12);
        double priorities = 0;

        host_run(&host, 48 * HOUR, changes[seed % ARRAY_SIZE(changes)]);
        for (size_t i = 0; i < host.count; i++)
            priorities += (double) host.claimants[i].priority;
        for (size_t i = 0; i < host.count; i++)
            assert_true(host.parts[i] >= 0.9 * FLOOR * (double) host.claimants[i].priority / priorities);
    }
}

static void a_target_that_begins_to_find_things_does_not_sit_out_its_wait(void **state) {
    Host host = host_new(1, 1, CAMPAIGNS_MAX);
    (void) state;

    host.claimants[0].yield = 1;
    host_run(&host, HOUR, NULL);
    for (size_t i = 1; i < host.count; i++) {
        Host changed = host;
        changed.claimants[i].yield = 1000;
        host_run(&changed, 5 * MINUTE, NULL);
        assert_true(changed.parts[i] > 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(portions_follow_the_manual),
        cmocka_unit_test(portions_keep_floors_and_caps_and_waste_nothing),
        cmocka_unit_test(cpu_time_follows_portions_as_they_change),
        cmocka_unit_test(floors_hold_however_yields_swing),
        cmocka_unit_test(a_target_that_begins_to_find_things_does_not_sit_out_its_wait),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
