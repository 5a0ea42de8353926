/* What the launcher makes of one target's history: its yield, and its next variant and levers. */
#include "policy/yield.h"

#include <stdlib.h>

#include "../../bin/fuzz-launch/advice.h"
#include "../../bin/fuzz-launch/effort.h"
#include "../../bin/fuzz-launch/levers.h"
#include "base/quantity.h"
#include "unit.h"

#define EXACT 1e-6

enum {
    /* As many as the database keeps. */
    EFFORTS_MAX = 64,
};

/* Histories */

static Effort lasting(int64_t seconds, int64_t new_edges, int64_t late_edges) {
    return (Effort){ .campaign_id = 1,
                     .stamp = (char *) "now",
                     .variant = (char *) "",
                     .cpu_time = seconds * SECOND,
                     .run_time = seconds * SECOND,
                     .edges = 1000,
                     .new_edges = new_edges,
                     .late_edges = late_edges };
}

/* A target's history, with the room for it. */
typedef struct Past {
    Effort efforts[EFFORTS_MAX];
    size_t count;
} Past;

static void past_add(Past *past, Effort effort) {
    effort.age = effort.cpu_time + (past->count > 0 ? past->efforts[0].age : 0);
    past->count = MIN(past->count + 1, (size_t) EFFORTS_MAX);
    memmove(past->efforts + 1, past->efforts, (past->count - 1) * sizeof effort);
    past->efforts[0] = effort;
}

static History history_of(Past *past) {
    return (History){ past->efforts, past->count };
}

static void yield_is_that_of_the_later_half_of_the_time(void **state) {
    Effort with_bug = lasting(10, 0, 0);
    with_bug.new_bugs = 1;
    const struct {
        size_t count;
        Effort oldest_first[3];
        double yield;
        bool plateau;
    } cases[] = {
        { 1, { lasting(20, 900, 0) }, 0, true },
        { 1, { lasting(20, 900, 100) }, 10, false },
        { 2, { lasting(10, 900, 400), lasting(10, 40, 0) }, 4, true },
        { 2, { lasting(10, 900, 400), lasting(10, 60, 0) }, 6, false },
        { 3, { lasting(10, 800, 400), lasting(20, 100, 80), lasting(10, 20, 0) }, 5, false },
        { 2, { lasting(10, 900, 400), with_bug }, 2, true },
    };
    (void) state;

    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        Past past = { 0 };
        for (size_t j = 0; j < cases[i].count; j++)
            past_add(&past, cases[i].oldest_first[j]);
        const History history = history_of(&past);
        assert_float_equal(history_yield(&history), cases[i].yield, EXACT);
        assert_int_equal(history_is_on_plateau(&history), cases[i].plateau);
    }
}

static void a_steady_yield_outlasts_the_rows_that_are_kept(void **state) {
    Past past = { 0 };
    (void) state;

    for (int i = 0; i < 10 * EFFORTS_MAX; i++) {
        past_add(&past, lasting(600, 6, 3));
        const History history = history_of(&past);
        assert_float_equal(history_yield(&history), 0.01, EXACT);
    }
}

/* Edges */

static void only_edges_that_the_variant_has_never_reached_are_new(void **state) {
    static const struct {
        const char *variant; /* of an earlier attempt, which reached 1000 edges */
        int64_t at_start, early, late;
        int64_t new_edges, late_edges;
    } cases[] = {
        { "", 1000, 1000, 1000, 0, 0 }, /* a plateau */
        { "", 1000, 1030, 1040, 40, 10 },
        { "", 1200, 1200, 1210, 10, 10 }, /* another variant has added to the corpus */
        { "", 980, 990, 1000, 0, 0 },     /* these are found again at each attempt */
        { "", 980, 990, 1005, 5, 5 },     /* and only five are beyond them */
        { "", 10, 300, 400, 390, 100 },   /* the corpus has been emptied */
        { "other", 980, 990, 1000, 20, 10 },
    };
    (void) state;

    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        Effort earlier = lasting(10, 0, 0), effort = lasting(10, 0, 0);
        Growth growth = { 0 };

        earlier.variant = (char *) cases[i].variant;
        growth_note(&growth, SECOND, cases[i].at_start);
        growth_note(&growth, 4 * SECOND, cases[i].early);
        growth_note(&growth, 9 * SECOND, cases[i].late);
        effort_count_edges(&effort, &growth, ABSENT, &(History){ &earlier, 1 });
        assert_int_equal(effort.new_edges, cases[i].new_edges);
        assert_int_equal(effort.late_edges, cases[i].late_edges);
    }
}

static void inputs_stand_in_for_edges_that_are_not_counted(void **state) {
    static const struct {
        int64_t inputs, edges;
    } cases[] = { { ABSENT, ABSENT }, { 0, 0 }, { 1, 1 }, { 30, 10 } };
    (void) state;

    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        Effort effort = lasting(10, 0, 0);
        effort_count_edges(&effort, &(Growth){ 0 }, cases[i].inputs, &(History){ 0 });
        assert_int_equal(effort.edges, ABSENT);
        assert_int_equal(effort.new_edges, cases[i].edges);
    }
}

static void a_flood_of_counts_loses_no_edge(void **state) {
    Effort effort = lasting(600, 0, 0);
    Growth growth = { 0 };
    (void) state;

    for (int64_t time = 0; time <= effort.run_time; time += 10 * MSEC)
        growth_note(&growth, time, 1 + time / MSEC);
    effort_count_edges(&effort, &growth, ABSENT, &(History){ 0 });
    assert_int_equal(effort.new_edges, 600000);
    assert_in_range(effort.late_edges, 300000, 360000);
}

/* Variants */

enum {
    ADDRESS,
    UNDEFINED,
    PLAIN,
    VARIANT_COUNT,
};

#define FLAG_LEVERS (LEVERS_ALL & ~LEVER_BIT(LEVER_ENGINE))

static const Candidate variants[VARIANT_COUNT] = {
    [ADDRESS] = { (char *) "address", ENGINE_LIBFUZZER, SANITIZER_ADDRESS, FLAG_LEVERS },
    [UNDEFINED] = { (char *) "undefined", ENGINE_LIBFUZZER, SANITIZER_UNDEFINED, FLAG_LEVERS },
    [PLAIN] = { (char *) "plain", ENGINE_LIBFUZZER, 0, FLAG_LEVERS },
};

static const Candidate sole_build = { (char *) "", ENGINE_LIBFUZZER, SANITIZER_ADDRESS, FLAG_LEVERS };

static Situation with_variants(Policy policy) {
    return (Situation){ .policy = policy,
                        .levers = LEVERS_ALL,
                        .candidates = variants,
                        .candidate_count = VARIANT_COUNT,
                        .stamp = "now",
                        .campaign_id = 1,
                        .keep_going = true,
                        .restart_time = 1200 * MSEC };
}

static Situation without_variants(Policy policy) {
    Situation situation = with_variants(policy);
    situation.candidates = &sole_build;
    situation.candidate_count = 1;
    return situation;
}

static Advice advise_after(Situation situation, Past *past) {
    situation.history = history_of(past);
    return advise(&situation);
}

/* Adds an attempt that follows the advice and goes as effort says, and returns the advice. */
static Advice attempt(Situation situation, Past *past, Effort effort) {
    const Advice advice = advise_after(situation, past);

    effort.variant = situation.candidates[advice.candidate].name;
    effort.levers = advice.levers;
    effort.kept = advice.kept;
    effort.tried = advice.tried;
    past_add(past, effort);
    return advice;
}

static void variants_get_their_parts_of_the_time(void **state) {
    static const struct {
        Policy policy;
        int64_t late_edges;
        double plain_part;
    } cases[] = { { POLICY_YIELD, 50, 0.85 }, { POLICY_YIELD, 0, 0.6 }, { POLICY_EQUAL, 50, 1.0 / 3 } };
    const int attempts = 600;
    (void) state;

    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        const Effort effort = lasting(60, cases[i].late_edges, cases[i].late_edges);
        double parts[VARIANT_COUNT] = { 0 };
        Past past = { 0 };

        for (int n = 0; n < attempts; n++)
            parts[attempt(with_variants(cases[i].policy), &past, effort).candidate] += 1.0 / attempts;
        assert_float_equal(parts[PLAIN], cases[i].plain_part, 0.03);
        assert_float_equal(parts[ADDRESS], parts[UNDEFINED], 0.03);
    }
}

static void a_changed_build_is_new_and_begins_under_a_sanitizer(void **state) {
    Situation situation = with_variants(POLICY_YIELD);
    Past past = { 0 };
    (void) state;

    for (int n = 0; n < 20; n++)
        (void) attempt(situation, &past, lasting(600, 0, 0));
    const Advice before = advise_after(situation, &past);
    assert_int_equal(before.trend, TREND_PLATEAU);
    assert_int_equal(before.length, 10 * MINUTE);

    situation.stamp = "next";
    const Advice after = advise_after(situation, &past);
    assert_int_equal(after.trend, TREND_NEW);
    assert_int_equal(after.length, SECOND);
    assert_int_not_equal(after.candidate, PLAIN);
}

static void a_target_that_tells_nothing_is_unmeasured(void **state) {
    Past past = { 0 };
    (void) state;

    past_add(&past, lasting(600, ABSENT, ABSENT));
    const Advice advice = advise_after(without_variants(POLICY_YIELD), &past);
    assert_int_equal(advice.trend, TREND_UNMEASURED);
    assert_float_equal(advice.yield, ABSENT, EXACT);
}

static void equal_turns_without_variants_get_no_flag_and_no_end(void **state) {
    Past past = { 0 };
    (void) state;

    for (int n = 0; n < 20; n++) {
        const Advice advice = attempt(without_variants(POLICY_EQUAL), &past, lasting(600, 0, 0));
        assert_int_equal(advice.levers, 0);
        assert_int_equal(advice.length, ABSENT);
        assert_int_equal(advice.trend, TREND_NONE);
        assert_false(advice.carry_on);
    }
}

static void a_broken_variant_is_left_out_until_something_changes(void **state) {
    (void) state;
    for (size_t broken = 0; broken < 2 * (size_t) VARIANT_COUNT; broken++) {
        const Candidate *candidate = &variants[broken / 2];
        Situation situation = with_variants(broken % 2 ? POLICY_YIELD : POLICY_EQUAL);
        Effort failure = lasting(0, ABSENT, ABSENT);
        Past past = { 0 };

        failure.variant = candidate->name;
        failure.problem = (char *) "it does not start";
        past_add(&past, failure);
        for (int n = 0; n < 40; n++)
            assert_int_not_equal(attempt(situation, &past, lasting(60, 0, 0)).candidate, broken / 2);

        situation.history = history_of(&past);
        assert_string_equal(candidate_problem(&situation, candidate), failure.problem);
        Situation rebuilt = situation, restarted = situation;
        rebuilt.stamp = "next";
        restarted.campaign_id = 2;
        assert_null(candidate_problem(&rebuilt, candidate));
        assert_null(candidate_problem(&restarted, candidate));
    }
}

static void frequent_failures_decide_on_fork_mode_and_on_dying(void **state) {
    static const struct {
        int64_t life, reload_time;
        int failures;
        bool keep_going, known_bug;
        bool forks, dies;
    } cases[] = {
        { 500 * MSEC, 100 * MSEC, 5, true, true, true, true },
        { 500 * MSEC, 100 * MSEC, 4, true, true, false, false },
        { 500 * MSEC, 100 * MSEC, 5, false, true, false, true },
        { 500 * MSEC, 100 * MSEC, 5, true, false, true, false },
        { MINUTE, 100 * MSEC, 5, true, true, false, false },
        { MINUTE, 20 * SECOND, 5, true, true, true, false },
        { MINUTE, 40 * SECOND, 5, true, true, true, true },
    };
    (void) state;

    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        Situation situation = without_variants(POLICY_YIELD);
        Effort death = lasting(0, 0, 0);
        Past past = { 0 };

        situation.keep_going = cases[i].keep_going;
        situation.has_known_bug = cases[i].known_bug;
        death.run_time = death.cpu_time = cases[i].life;
        death.reload_time = cases[i].reload_time;
        death.failures = 1;
        for (int n = 0; n < cases[i].failures; n++)
            (void) attempt(situation, &past, death);
        const Advice advice = advise_after(situation, &past);
        assert_int_equal(advice.carry_on, cases[i].forks);
        assert_int_equal(advice.trend == TREND_DYING, cases[i].dies);

        /* An hour without a failure ends both. */
        (void) attempt(situation, &past, lasting(3600, 0, 0));
        assert_false(advise_after(situation, &past).carry_on);
        assert_int_not_equal(advise_after(situation, &past).trend, TREND_DYING);
    }
}

static void levers_that_are_not_ours_are_never_pulled(void **state) {
    (void) state;
    for (unsigned seed = 1; seed <= 50; seed++) {
        unsigned random = seed, pulled = 0;
        Situation situation = without_variants(POLICY_YIELD);
        Candidate candidate = sole_build;
        Past past = { 0 };

        candidate.levers &= (unsigned) rand_r(&random);
        situation.levers &= (unsigned) rand_r(&random);
        situation.candidates = &candidate;
        for (int n = 0; n < 40; n++)
            pulled |= attempt(situation, &past, lasting(60, rand_r(&random) % 2, 0)).levers;
        assert_int_equal(pulled, candidate.levers & situation.levers);
    }
}

/* Levers */

/* How a target answers to each lever. */
typedef struct Taste {
    int64_t edges; /* that an attempt finds without any */
    unsigned helping, hurting, fatal;
} Taste;

static LeverChoice try_levers(Past *past, Taste taste, bool on_plateau) {
    const History history = history_of(past);
    const LeverChoice choice = levers_choose(&history, LEVERS_ALL, on_plateau);
    const unsigned levers = (choice.kept ^ choice.tried) & choice.usable;
    Effort effort = lasting(60, taste.edges, 0);

    effort.new_edges +=
        __builtin_popcount(levers & taste.helping) - __builtin_popcount(levers & taste.hurting);
    effort.levers = levers;
    effort.kept = choice.kept;
    effort.tried = choice.tried;
    if (levers & taste.fatal) {
        effort.problem = (char *) "it does not start";
        effort.reload_time = ABSENT;
    }
    past_add(past, effort);
    /* As advise() has it, the same is then tried without levers. */
    if (effort.problem) {
        effort = lasting(60, taste.edges, 0);
        effort.kept = ABSENT;
        past_add(past, effort);
    }
    return choice;
}

static void a_growing_target_has_no_trials(void **state) {
    Past past = { 0 };
    (void) state;

    for (int n = 0; n < 20; n++) {
        const LeverChoice choice = try_levers(&past, (Taste){ .edges = 100 }, false);
        assert_int_equal(choice.kept, LEVER_BIT(LEVER_DICTIONARY) | LEVERS_THAT_NARROW);
        assert_int_equal(choice.tried, 0);
    }
}

static void levers_that_pay_are_kept_and_the_others_dropped(void **state) {
    (void) state;
    for (unsigned helping = 0; helping <= LEVERS_ALL; helping++) {
        Past past = { 0 };
        for (int n = 0; n < 3 * EFFORTS_MAX; n++) {
            const LeverChoice choice = try_levers(&past, (Taste){ 10, helping, ~helping, 0 }, true);
            if (n > 2 * LEVER_COUNT)
                assert_int_equal(choice.kept, helping);
        }
    }
}

static void where_nothing_pays_trials_become_rare_and_the_dictionary_stays(void **state) {
    int trials[LEVER_COUNT] = { 0 }, last_at[LEVER_COUNT] = { 0 };
    LeverChoice choice = { 0 };
    Past past = { 0 };
    (void) state;

    for (int n = 0; n < EFFORTS_MAX; n++) {
        const bool follows_a_trial = choice.tried != 0;
        choice = try_levers(&past, (Taste){ 0 }, true);
        if (choice.tried == 0)
            continue;
        const int lever = __builtin_ctz(choice.tried);
        assert_int_equal(choice.tried, LEVER_BIT(lever));
        assert_false(follows_a_trial);
        if (trials[lever] > 0)
            assert_true(n - last_at[lever] >= 4 << trials[lever]);
        trials[lever]++;
        last_at[lever] = n;
    }
    for (Lever lever = 0; lever < LEVER_COUNT; lever++)
        assert_true(trials[lever] >= 2);
    assert_int_equal(choice.kept, LEVER_BIT(LEVER_DICTIONARY));
}

static void a_lever_that_breaks_the_engine_is_not_pulled_again(void **state) {
    (void) state;
    for (Lever lever = 0; lever < LEVER_COUNT; lever++) {
        Past past = { 0 };
        int failures = 0;

        for (int n = 0; n < EFFORTS_MAX - 1; n++)
            (void) try_levers(&past, (Taste){ 10, LEVERS_ALL, 0, LEVER_BIT(lever) }, true);
        for (size_t i = 0; i < past.count; i++)
            failures += past.efforts[i].problem != NULL;
        assert_int_equal(failures, 1);
    }
}

static void an_input_that_fails_at_the_start_does_not_cost_the_usual_levers(void **state) {
    Effort failed = lasting(1, 0, 0);
    Past past = { 0 };
    (void) state;

    failed.levers = LEVER_BIT(LEVER_DICTIONARY) | LEVERS_THAT_NARROW;
    failed.reload_time = ABSENT;
    failed.failures = 1;
    failed.problem = (char *) "crash-0";
    past_add(&past, failed);
    past_add(&past, lasting(60, 10, 0));
    assert_int_equal(try_levers(&past, (Taste){ 0 }, false).usable, LEVERS_ALL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(yield_is_that_of_the_later_half_of_the_time),
        cmocka_unit_test(a_steady_yield_outlasts_the_rows_that_are_kept),
        cmocka_unit_test(only_edges_that_the_variant_has_never_reached_are_new),
        cmocka_unit_test(inputs_stand_in_for_edges_that_are_not_counted),
        cmocka_unit_test(a_flood_of_counts_loses_no_edge),
        cmocka_unit_test(variants_get_their_parts_of_the_time),
        cmocka_unit_test(a_changed_build_is_new_and_begins_under_a_sanitizer),
        cmocka_unit_test(a_target_that_tells_nothing_is_unmeasured),
        cmocka_unit_test(equal_turns_without_variants_get_no_flag_and_no_end),
        cmocka_unit_test(a_broken_variant_is_left_out_until_something_changes),
        cmocka_unit_test(frequent_failures_decide_on_fork_mode_and_on_dying),
        cmocka_unit_test(levers_that_are_not_ours_are_never_pulled),
        cmocka_unit_test(a_growing_target_has_no_trials),
        cmocka_unit_test(levers_that_pay_are_kept_and_the_others_dropped),
        cmocka_unit_test(where_nothing_pays_trials_become_rare_and_the_dictionary_stays),
        cmocka_unit_test(a_lever_that_breaks_the_engine_is_not_pulled_again),
        cmocka_unit_test(an_input_that_fails_at_the_start_does_not_cost_the_usual_levers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
