/* process/child.h, with real children. */
#include "unit.h"

#include <signal.h>
#include <sys/prctl.h>

#include "base/signals.h"
#include "process/child.h"
#include "process/status.h"

static Strv shell(const char *script) {
    Strv argv = { 0 };
    strv_add_all(&argv, "sh", "-c", script);
    return argv;
}

static void await_output(Child *child, const Buffer *out) {
    while (out->size == 0)
        assert_true(child_wait(child, 1000));
}

static void gives_input_both_streams_and_status(void **state) {
    CLEANUP(strv_done) Strv argv = shell("cat; echo trouble >&2; exit 124");
    CLEANUP(buffer_done) Buffer input = { 0 }, out = { 0 }, err = { 0 };
    Error error;

    (void) state;
    buffer_puts(&input, "words");
    const ChildEnd end = child_run(&(ChildOptions){ .spawn.argv = &argv,
                                                    .input = &input,
                                                    .out = { .buffer = &out, .limit = 100 },
                                                    .err = { .buffer = &err, .limit = 100 },
                                                    .timeout = HOUR });
    assert_string_equal(buffer_text(&out), "words");
    assert_string_equal(buffer_text(&err), "trouble\n");
    /* The status of timeout(1) is not taken for a timeout of ours. */
    assert_int_equal(end.cause, CHILD_EXITED);
    assert_int_equal(child_status(end), 124);
    assert_int_equal(child_check(end, "it", &error), -EIO);
    assert_string_equal(error.message, "it has failed with status 124");
}

static void tells_a_missing_program_from_its_status(void **state) {
    CLEANUP(strv_done) Strv argv = { 0 };
    Error error;

    (void) state;
    strv_add(&argv, "/no/such/program");
    const ChildEnd end = child_run(&(ChildOptions){ .spawn.argv = &argv });
    assert_int_equal(end.cause, CHILD_NOT_STARTED);
    assert_int_equal(child_check(end, "it", &error), -ENOENT);
    assert_string_equal(error.message, "cannot run it: No such file or directory");
}

static void bounds_a_flood_at_either_end(void **state) {
    CLEANUP(strv_done) Strv argv = shell("seq 200000; seq 200000 >&2");
    CLEANUP(buffer_done) Buffer start = { 0 }, end = { 0 };

    (void) state;
    assert_int_equal(child_status(child_run(
                         &(ChildOptions){ .spawn.argv = &argv,
                                          .out = { .buffer = &start, .limit = 6 },
                                          .err = { .buffer = &end, .limit = 100, .keeps_end = true } })),
                     0);
    assert_string_equal(buffer_text(&start), "1\n2\n3\n");
    assert_in_range(end.size, 50, 100);
    assert_true(endswith(end.data, "199999\n200000\n"));
}

static void ends_a_child_at_its_timeout(void **state) {
    CLEANUP(strv_done) Strv argv = shell("exec sleep 3600");

    (void) state;
    const ChildEnd end =
        child_run(&(ChildOptions){ .spawn.argv = &argv, .timeout = 10 * MSEC, .grace = HOUR });
    assert_int_equal(end.cause, CHILD_TIMED_OUT);
    assert_int_equal(end.status, EXIT_SIGNAL + SIGTERM);
    assert_int_equal(child_status(end), -ETIMEDOUT);
}

static void kills_a_child_that_outlasts_its_grace(void **state) {
    CLEANUP(strv_done) Strv argv = shell("trap '' TERM; echo ready; exec sleep 3600");
    CLEANUP(buffer_done) Buffer out = { 0 };
    const ChildOptions options = { .spawn.argv = &argv,
                                   .out = { .buffer = &out, .limit = 100 },
                                   .grace = 10 * MSEC };
    Child child;

    (void) state;
    assert_int_equal(child_start(&child, &options), 0);
    await_output(&child, &out);
    const ChildEnd end = child_finish(&child);
    assert_int_equal(end.cause, CHILD_CUT_SHORT);
    assert_int_equal(end.status, EXIT_SIGNAL + SIGKILL);
}

static void passes_on_a_stop_and_reads_the_last_words(void **state) {
    CLEANUP(strv_done) Strv argv =
        shell("trap 'echo tidied; exit 0' TERM; kill $PPID; while :; do sleep 1; done");
    CLEANUP(buffer_done) Buffer out = { 0 };
    AUTO_CLOSE int signals = signals_open(true);

    (void) state;
    const ChildEnd end =
        child_run(&(ChildOptions){ .spawn = { .argv = &argv, .fds[STDERR_FILENO] = SPAWN_NULL },
                                   .out = { .buffer = &out, .limit = 100 },
                                   .grace = HOUR,
                                   .signals = signals });
    assert_int_equal(end.cause, CHILD_STOPPED);
    assert_int_equal(child_status(end), -ECANCELED);
    assert_string_equal(buffer_text(&out), "tidied\n");
}

/* The descendant holds the pipe open, and has a session of its own. */
static void neither_waits_for_a_descendant_nor_leaves_it(void **state) {
    CLEANUP(strv_done) Strv argv = shell("setsid sleep 3600 & echo $!");
    CLEANUP(buffer_done) Buffer out = { 0 };

    (void) state;
    assert_int_equal(
        child_status(child_run(&(ChildOptions){
            .spawn.argv = &argv, .out = { .buffer = &out, .limit = 100 }, .leaves_none = true })),
        0);
    const pid_t descendant = (pid_t) strtol(buffer_text(&out), NULL, 10);
    assert_true(descendant > 0);
    assert_int_equal(kill(descendant, 0), -1);
}

static void spares_our_other_children(void **state) {
    CLEANUP(strv_done) Strv sleeper = shell("exec sleep 3600"), quick = shell("true");
    Child other;
    int is_subreaper = -1;

    (void) state;
    assert_int_equal(
        child_start(&other, &(ChildOptions){ .spawn = { .argv = &sleeper, .orphan_signal = SIGKILL } }), 0);
    assert_int_equal(child_status(child_run(&(ChildOptions){ .spawn.argv = &quick, .leaves_none = true })),
                     0);
    assert_int_equal(child_finish(&other).status, EXIT_SIGNAL + SIGTERM);
    assert_int_equal(prctl(PR_GET_CHILD_SUBREAPER, &is_subreaper), 0);
    assert_int_equal(is_subreaper, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gives_input_both_streams_and_status),
        cmocka_unit_test(tells_a_missing_program_from_its_status),
        cmocka_unit_test(bounds_a_flood_at_either_end),
        cmocka_unit_test(ends_a_child_at_its_timeout),
        cmocka_unit_test(kills_a_child_that_outlasts_its_grace),
        cmocka_unit_test(passes_on_a_stop_and_reads_the_last_words),
        cmocka_unit_test(neither_waits_for_a_descendant_nor_leaves_it),
        cmocka_unit_test(spares_our_other_children),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
