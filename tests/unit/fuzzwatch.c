/* The rule, and the public interface on real processes. */
#include "unit.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "fuzzwatch/fuzzwatch.h"

static void the_verdict_follows_the_rule(void **state) {
    (void) state;
    static const struct {
        int64_t budget, wall, lost; /* in milliseconds */
        const char *verdict;
    } cases[] = {
        { 30000, 84561, 54000, "inconclusive" }, /* the budget is spent, but in a starved window */
        { 1500, 3306, 3000, "continue" },        /* a freeze across the deadline */
        { 1000, 999, 0, "continue" },
        { 1000, 1000, 0, "hung" },
        { 1000, 1999, 999, "hung" },
        { 1000, 2000, 1000, "inconclusive" },
        { 1000, 3999, 3999, "continue" },
        { 1000, 4000, 4000, "inconclusive" },
        { 1000, 4000, 1999, "hung" },
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        const int verdict =
            fuzzwatch_verdict(cases[i].budget * MSEC, cases[i].wall * MSEC, cases[i].lost * MSEC);
        assert_string_equal(fuzzwatch_verdict_name(verdict), cases[i].verdict);
    }
    assert_int_equal(fuzzwatch_verdict(INT64_MAX, INT64_MAX - 1, INT64_MIN), FUZZWATCH_CONTINUE);
    assert_int_equal(fuzzwatch_verdict(SECOND, INT64_MAX, INT64_MAX), FUZZWATCH_INCONCLUSIVE);
    assert_null(fuzzwatch_verdict_name(-ESRCH));
}

static void a_report_is_rounded_and_always_fits(void **state) {
    (void) state;
    char text[FUZZWATCH_TEXT_MAX];
    (void) fuzzwatch_format(&(FuzzwatchReport){ 84561000, 30560500, 54000499, 10700000, 0 }, text,
                            sizeof text);
    assert_string_equal(text, "wall=84.561s scheduled=30.561s lost=54.000s longest=10.700s cpu=0.000s");

    const FuzzwatchReport huge = { INT64_MAX, INT64_MAX, INT64_MAX, INT64_MAX, INT64_MAX };
    assert_in_range(fuzzwatch_format(&huge, NULL, 0), 1, FUZZWATCH_TEXT_MAX - 1);
}

static pid_t start_sleeper(void) {
    const pid_t pid = fork();
    assert_true(pid >= 0);
    if (pid == 0) {
        (void) prctl(PR_SET_PDEATHSIG, SIGKILL);
        /* A name that looks like the fields after it. */
        (void) prctl(PR_SET_NAME, ") Z\nState:\tR");
        for (;;)
            (void) pause();
    }
    return pid;
}

/* Leaves a zombie. */
static void end_sleeper(pid_t pid) {
    siginfo_t info;
    assert_int_equal(kill(pid, SIGKILL), 0);
    assert_int_equal(waitid(P_PID, (id_t) pid, &info, WEXITED | WNOWAIT), 0);
}

static int await_answer(Fuzzwatch *watch) {
    int r;
    while ((r = fuzzwatch_check(watch)) == FUZZWATCH_CONTINUE) {
        assert_in_range(fuzzwatch_timeout(watch), 0, 100);
        (void) poll(NULL, 0, fuzzwatch_timeout(watch));
    }
    return r;
}

static void bad_arguments_are_refused(void **state) {
    (void) state;
    Fuzzwatch *watch = NULL;
    assert_int_equal(fuzzwatch_new(0, SECOND, 0, &watch), -EINVAL);
    assert_int_equal(fuzzwatch_new(getpid(), SECOND, 2, &watch), -EINVAL);
    assert_int_equal(fuzzwatch_new(getpid(), FUZZWATCH_BUDGET_MIN - 1, 0, &watch), -ERANGE);
    assert_int_equal(fuzzwatch_new(INT32_MAX, SECOND, 0, &watch), -ESRCH);
    assert_null(watch);
    assert_null(fuzzwatch_free(watch));
}

static void a_stopped_process_is_inconclusive_for_good(void **state) {
    (void) state;
    const pid_t pid = start_sleeper();
    FuzzwatchReport report, later;
    Fuzzwatch *watch;

    assert_int_equal(kill(pid, SIGSTOP), 0);
    assert_int_equal(waitpid(pid, NULL, WUNTRACED), pid);
    assert_int_equal(fuzzwatch_new(pid, FUZZWATCH_BUDGET_MIN, 0, &watch), 0);
    assert_int_equal(await_answer(watch), FUZZWATCH_INCONCLUSIVE);
    fuzzwatch_report(watch, &report);
    assert_true(report.lost >= 3 * FUZZWATCH_BUDGET_MIN);
    assert_int_equal(report.scheduled + report.lost, report.wall);

    end_sleeper(pid);
    assert_int_equal(fuzzwatch_check(watch), FUZZWATCH_INCONCLUSIVE);
    fuzzwatch_report(watch, &later);
    assert_memory_equal(&report, &later, sizeof report);
    (void) fuzzwatch_free(watch);
}

static void a_root_that_has_exited_gets_no_verdict(void **state) {
    (void) state;
    const pid_t pid = start_sleeper();
    Fuzzwatch *watch;

    assert_int_equal(fuzzwatch_new(pid, INT64_MAX, 0, &watch), 0);
    end_sleeper(pid);
    assert_int_equal(await_answer(watch), -ESRCH);
    assert_int_equal(fuzzwatch_timeout(watch), 0);
    (void) fuzzwatch_free(watch);
    assert_int_equal(fuzzwatch_new(pid, SECOND, 0, &watch), -ESRCH);
}

static void a_lack_of_descriptors_is_not_taken_for_an_exit(void **state) {
    (void) state;
    struct rlimit limit;
    Fuzzwatch *watch;

    assert_int_equal(fuzzwatch_new(getpid(), HOUR, 0, &watch), 0);
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &limit), 0);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 0, limit.rlim_max }), 0);
    const int r = await_answer(watch);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &limit), 0);
    assert_int_equal(r, -EMFILE);
    assert_int_equal(fuzzwatch_check(watch), FUZZWATCH_CONTINUE);
    (void) fuzzwatch_free(watch);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_verdict_follows_the_rule),
        cmocka_unit_test(a_report_is_rounded_and_always_fits),
        cmocka_unit_test(bad_arguments_are_refused),
        cmocka_unit_test(a_stopped_process_is_inconclusive_for_good),
        cmocka_unit_test(a_root_that_has_exited_gets_no_verdict),
        cmocka_unit_test(a_lack_of_descriptors_is_not_taken_for_an_exit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
