/* What fuzz-targets does not show of the configuration. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/target-name.h"
#include "config/config.h"

static Config parse(const char *text, Scope scope) {
    Config config = { 0 };
    Error error = { "" };
    const int r = config_parse(text, "/etc/f/fuzzpipe.yaml", scope, &config, &error);
    assert_string_equal(error.message, "");
    assert_int_equal(r, 0);
    return config;
}

static void an_empty_file_gives_the_defaults(void **state) {
    (void) state;
    CLEANUP(config_done) Config config = parse("", SCOPE_SYSTEM);
    assert_string_equal(config.state, "/var/lib/fuzzpipe");
    assert_string_equal(config.textfile, "/var/lib/prometheus/node-exporter");
    assert_false(config.textfile_given);
    assert_string_equal(config.docker.items[0], "docker");
    assert_int_equal(config.disk_reserve, GIB);
    assert_int_equal(config.disk_log, 16 * MIB);
    assert_int_equal(config.disk_keep, 30 * DAY);
    assert_int_equal(config.budget_millicores, ABSENT);
    assert_int_equal(config.budget_memory, ABSENT);
    assert_int_equal(config.budget_memory_percent, ABSENT);
    assert_int_equal(config.budget_helper_millicores, ABSENT);
    assert_int_equal(config.defaults.tasks, ABSENT);
    assert_int_equal(config.schedule_count, 0);
}

static void a_users_state_follows_xdg(void **state) {
    (void) state;
    assert_int_equal(setenv("HOME", "/home/u", true), 0);
    assert_int_equal(setenv("XDG_STATE_HOME", "relative", true), 0);
    CLEANUP(config_done) Config home = parse("", SCOPE_USER);
    assert_string_equal(home.state, "/home/u/.local/state/fuzzpipe");
    assert_string_equal(home.textfile, "/home/u/.local/state/fuzzpipe/textfile");

    assert_int_equal(setenv("XDG_STATE_HOME", "/xdg", true), 0);
    CLEANUP(config_done) Config xdg = parse("", SCOPE_USER);
    assert_string_equal(xdg.state, "/xdg/fuzzpipe");

    CLEANUP(config_done) Config given = parse("state: ../s", SCOPE_USER);
    assert_string_equal(given.textfile, "/etc/s/textfile");
}

static void paths_budget_and_disk_are_read(void **state) {
    (void) state;
    CLEANUP(config_done) Config config = parse("textfile: t\n"
                                               "docker: podman --remote\n"
                                               "budget: {cpus: 7.5, memory: 16G, helpers: 0.5}\n"
                                               "disk: {reserve: 0, log: 1M, keep: 2w}\n",
                                               SCOPE_SYSTEM);
    assert_string_equal(config.textfile, "/etc/f/t");
    assert_true(config.textfile_given);
    assert_int_equal(config.docker.count, 2);
    assert_string_equal(config.docker.items[1], "--remote");
    assert_int_equal(config.budget_millicores, 7500);
    assert_int_equal(config.budget_memory, 16 * GIB);
    assert_int_equal(config.budget_memory_percent, ABSENT);
    assert_int_equal(config.budget_helper_millicores, 500);
    assert_int_equal(config.disk_reserve, 0);
    assert_int_equal(config.disk_log, MIB);
    assert_int_equal(config.disk_keep, 14 * DAY);

    CLEANUP(config_done) Config share = parse("budget: {memory: 80 %}", SCOPE_SYSTEM);
    assert_int_equal(share.budget_memory, ABSENT);
    assert_int_equal(share.budget_memory_percent, 80);
}

static void a_schedule_has_only_its_own_settings(void **state) {
    (void) state;
    CLEANUP(config_done) Config config = parse("defaults: {cpus: 2}\n"
                                               "schedules:\n"
                                               "  - {target: a, when: daily}\n"
                                               "  - {target: b, when: 0 2 * * *, duration: 6h, slice: 0}\n",
                                               SCOPE_SYSTEM);
    assert_int_equal(config.schedule_count, 2);
    const Schedule *schedule = &config.schedules[1];
    assert_string_equal(schedule->target, "b");
    assert_string_equal(schedule->when, "0 2 * * *");
    assert_string_equal(schedule->origin, "/etc/f/fuzzpipe.yaml:4");
    assert_int_equal(schedule->settings.duration, 6 * HOUR);
    assert_int_equal(schedule->settings.slice, 0);
    assert_int_equal(schedule->settings.millicores, ABSENT);
}

static void a_user_without_a_file_shares_the_systems(void **state) {
    (void) state;
    assert_int_equal(scope_choose(true, true, false), SCOPE_SYSTEM);
    assert_int_equal(scope_choose(false, false, true), SCOPE_SYSTEM);
    assert_int_equal(scope_choose(false, true, true), SCOPE_USER);
    assert_int_equal(scope_choose(false, false, false), SCOPE_USER);
}

static void any_text_gives_a_valid_name(void **state) {
    static const char *const cases[][2] = {
        { "a-b.c_1", "a-b.c_1" }, { "a b/c", "a_b_c" }, { "12", "_12" },
        { "-a", "_-a" },          { ".", "_." },        { "", "_" },
    };
    (void) state;
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        AUTO_FREE char *name = target_name_from(cases[i][0]);
        assert_string_equal(name, cases[i][1]);
        assert_true(target_name_is_valid(name));
        assert_int_equal(target_name_is_valid(cases[i][0]), i == 0);
    }

    AUTO_FREE char *too_long = xasprintf("a%0128d", 0), *cut = target_name_from(too_long);
    assert_false(target_name_is_valid(too_long));
    assert_true(target_name_is_valid(cut));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_empty_file_gives_the_defaults),
        cmocka_unit_test(a_users_state_follows_xdg),
        cmocka_unit_test(paths_budget_and_disk_are_read),
        cmocka_unit_test(a_schedule_has_only_its_own_settings),
        cmocka_unit_test(a_user_without_a_file_shares_the_systems),
        cmocka_unit_test(any_text_gives_a_valid_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
