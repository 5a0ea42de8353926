#include "state/staging.h"

#include "base/file.h"
#include "base/path.h"
#include "unit.h"

static char directory[] = "/tmp/fuzzpipe-test-XXXXXX";

static int make_directory(void **state) {
    (void) state;
    return mkdtemp(directory) ? setenv("TMPDIR", directory, true) : -1;
}

static int remove_directory(void **state) {
    (void) state;
    return directory_remove(directory);
}

static void a_reader_without_a_state_directory_works_in_tmpdir(void **state) {
    CLEANUP(staging_done) Staging staging = { 0 };
    AUTO_FREE char *missing = path_join(directory, "missing");
    (void) state;

    assert_int_equal(staging_open_as_reader(missing, "replay", &staging), 0);
    AUTO_FREE char *parent = path_dirname(staging.path);
    assert_string_equal(parent, directory);
    assert_int_equal(access(missing, F_OK), -1);
}

static void a_broken_state_directory_is_an_error_for_all(void **state) {
    CLEANUP(staging_done) Staging staging = { 0 };
    AUTO_FREE char *broken = path_join(directory, "broken"), *obstacle = path_join(broken, "staging");
    (void) state;

    assert_int_equal(directory_make(broken, 0700), 0);
    assert_int_equal(file_replace(obstacle, "x", 1, 0600), 0);
    assert_true(staging_open(broken, "triage", &staging) < 0);
    assert_true(staging_open_as_reader(broken, "replay", &staging) < 0);
    assert_null(staging.path);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reader_without_a_state_directory_works_in_tmpdir),
        cmocka_unit_test(a_broken_state_directory_is_an_error_for_all),
    };
    return cmocka_run_group_tests(tests, make_directory, remove_directory);
}
