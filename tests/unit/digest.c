#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <sys/mman.h>

#include "base/error.h"
#include "base/file.h"
#include "digest/digest.h"

/* The digests of "abc", from FIPS 180. */
static const char abc_sha1[] = "a9993e364706816aba3e25717850c26c9cd0d89d";
static const char abc_sha256[] = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

static int open_abc(void) {
    const int fd = memfd_create("abc", MFD_CLOEXEC);
    assert_int_equal(fd_write_all(fd, "abc", 3), 0);
    return fd;
}

static void digester_goes_on_after_a_result(void **state) {
    (void) state;
    AUTO_CLOSE int fd = open_abc();
    Digester digester = digester_new();
    assert_int_equal(digester_read(&digester, fd, 1), 0);
    assert_string_not_equal(digester_result(&digester).sha1, abc_sha1);
    assert_int_equal(digester_read(&digester, fd, 3), 0);

    const Digest digest = digester_result(&digester);
    assert_string_equal(digest.sha1, abc_sha1);
    assert_string_equal(digest.sha256, abc_sha256);
    assert_int_equal(digester_read(&digester, fd, 4), -ENODATA);
}

static void only_a_regular_file_has_a_digest(void **state) {
    (void) state;
    AUTO_CLOSE int fd = open_abc();
    AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", fd);
    char sha256[SHA256_HEX_SIZE + 1];
    assert_int_equal(digest_file(path, sha256), 0);
    assert_string_equal(sha256, abc_sha256);
    assert_int_equal(digest_file("/dev/zero", sha256), -EBADFD);
    assert_int_equal(digest_file("", sha256), -ENOENT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(digester_goes_on_after_a_result),
        cmocka_unit_test(only_a_regular_file_has_a_digest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
