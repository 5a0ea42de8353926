/* What crashwatch does not show of lib/artifact. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <fcntl.h>
#include <string.h>

#include "artifact/artifact.h"
#include "artifact/name.h"
#include "base/error.h"
#include "base/file.h"

#define ABC_SHA1 "a9993e364706816aba3e25717850c26c9cd0d89d"

static char dir[] = "/tmp/fuzzpipe-artifact-XXXXXX";

static int create(const char *name, const char *text) {
    const int fd = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    assert_int_equal(fd_write_all(fd, text, strlen(text)), 0);
    return fd;
}

static void names_give_kinds_and_digests(void **state) {
    (void) state;
    static const struct {
        const char *dir, *name;
        Kind kind;
        bool has_sha1;
    } cases[] = {
        { "/out", "crash-" ABC_SHA1, KIND_CRASH, true },
        { "/out", "leak-" ABC_SHA1, KIND_LEAK, true },
        { "/out", "timeout-" ABC_SHA1, KIND_TIMEOUT, true },
        { "/out", "slow-unit-" ABC_SHA1, KIND_SLOW, true },
        { "/out", "parser_oom-" ABC_SHA1, KIND_OOM, true },
        { "/out", "leak-test-crash-" ABC_SHA1, KIND_CRASH, true },
        { "/out", "minimized-from-" ABC_SHA1, KIND_CRASH, false },
        { "/out", "oom-" ABC_SHA1 ".min", KIND_OOM, false },
        { "/out", "room-1", KIND_CRASH, false },
        { "/out/hangs", "id:000000,src:000002", KIND_TIMEOUT, false },
        { "/out/hangs.2026-01-31-08:15:00", "id:000000", KIND_TIMEOUT, false },
        { "/hangs/crashes", "id:000000,sig:06", KIND_CRASH, false },
        { "/out", "SIGSEGV.PC.1.STACK.2.CODE.1.ADDR.0.INSTR.mov.fuzz", KIND_CRASH, false },
        { "/out", "SIGVTALRM.PC.1.STACK.2.CODE.0.ADDR.0.INSTR.jmp.fuzz", KIND_TIMEOUT, false },
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        assert_true(artifact_name_is_candidate(cases[i].name));
        assert_string_equal(kind_name(artifact_name_kind(cases[i].dir, cases[i].name)),
                            kind_name(cases[i].kind));
        assert_string_equal(artifact_name_sha1(cases[i].name) ?: "", cases[i].has_sha1 ? ABC_SHA1 : "");
    }
}

static void an_abandoned_file_is_taken_as_it_is(void **state) {
    (void) state;
    const int fd = create("leak-" ABC_SHA1, "ab");
    Artifact artifact = { 0 };
    assert_int_equal(artifact_examine(AT_FDCWD, dir, "leak-" ABC_SHA1, false, &artifact), -EAGAIN);
    assert_int_equal(artifact_examine(AT_FDCWD, dir, "leak-" ABC_SHA1, true, &artifact), 1);
    assert_int_equal(artifact.kind, KIND_LEAK);
    assert_int_equal(artifact.size, 2);
    assert_int_equal(artifact_examine(AT_FDCWD, dir, "missing", true, &artifact), 0);
    assert_int_equal(close(fd), 0);
}

static void a_change_between_steps_starts_the_reading_over(void **state) {
    (void) state;
    AUTO_CLOSE int fd = create("large", "start");
    assert_int_equal(ftruncate(fd, 4 * MIB), 0);
    Examination examination = { 0 };
    Artifact artifact = { 0 };
    int r = artifact_examine_step(&examination, AT_FDCWD, dir, "large", WRITER_GONE, &artifact);
    assert_int_equal(r, -EINPROGRESS);

    assert_int_equal(ftruncate(fd, 1), 0);
    r = artifact_examine_step(&examination, AT_FDCWD, dir, "large", WRITER_GONE, &artifact);
    assert_int_equal(r, -EAGAIN);
    r = artifact_examine_step(&examination, AT_FDCWD, dir, "large", WRITER_GONE, &artifact);
    assert_int_equal(r, 1);

    char sha256[SHA256_HEX_SIZE + 1];
    assert_int_equal(digest_file("large", sha256), 0);
    assert_string_equal(artifact.sha256, sha256);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_give_kinds_and_digests),
        cmocka_unit_test(an_abandoned_file_is_taken_as_it_is),
        cmocka_unit_test(a_change_between_steps_starts_the_reading_over),
    };
    if (!mkdtemp(dir) || chdir(dir) < 0)
        return EXIT_FAILURE;
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    return directory_remove(dir) < 0 ? EXIT_FAILURE : failures;
}
