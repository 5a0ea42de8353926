/* What fuzz-corpus does not show of lib/corpus. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>
#include <sys/inotify.h>

#include "base/file.h"
#include "corpus/corpus.h"
#include "corpus/inputs.h"

static int count_input(void *count, const void *data, size_t size, Error *error) {
    (void) data, (void) size, (void) error;
    ++*(int *) count;
    return 0;
}

static void limits_are_exact_and_hold_over_all_paths(void **state) {
    (void) state;
    static const struct {
        InputLimits limits;
        int taken;
        const char *message;
    } cases[] = {
        { { .size = 4, .total = 12, .count = 3 }, 3, "" },
        { { .size = 3, .total = 12, .count = 3 }, 0, "seed is larger than 3B" },
        { { .size = 4, .total = 11, .count = 3 }, 2, "seed is past the limit of 11B for all inputs" },
        { { .size = 4, .total = 12, .count = 2 }, 2, "seed is past the limit of 2 inputs" },
    };
    assert_int_equal(file_replace("seed", "four", 4, 0600), 0);

    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        int taken = 0, r = 0;
        InputReader reader = { .limits = cases[i].limits, .take = count_input, .context = &taken };
        Error error = { "" };
        for (int round = 0; round < 3 && r == 0; round++)
            r = inputs_read(&reader, "seed", &error);
        assert_int_equal(r, cases[i].taken == 3 ? 0 : -EFBIG);
        assert_int_equal(taken, cases[i].taken);
        assert_non_null(strstr(error.message, cases[i].message));
    }
}

/* Adds "abc", and checks that an engine could have seen no other file, nor any write to this one. */
static void add_under_watch(const Corpus *corpus, const char *name) {
    AUTO_CLOSE int fd = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
    assert_true(inotify_add_watch(fd, corpus->path, IN_CREATE | IN_MOVED_TO | IN_MODIFY | IN_EXCL_UNLINK) >=
                0);
    Error error;
    assert_int_equal(corpus_add(corpus, "abc", 3, &error), 1);

    _Alignas(struct inotify_event) char buffer[1024];
    const ssize_t size = read(fd, buffer, sizeof buffer);
    int arrivals = 0;
    for (ssize_t at = 0; at < size;) {
        const struct inotify_event *event = (const struct inotify_event *) (buffer + at);
        if (event->mask & IN_ISDIR)
            assert_int_equal(event->name[0], '.');
        else {
            assert_string_equal(event->name, name);
            assert_false(event->mask & IN_MODIFY);
            arrivals++;
        }
        at += (ssize_t) (sizeof *event + event->len);
    }
    assert_int_equal(arrivals, 1);
}

static void an_input_appears_whole_whether_new_or_repaired(void **state) {
    (void) state;
    static const char name[] = "a9993e364706816aba3e25717850c26c9cd0d89d";
    Corpus corpus;
    Error error;
    assert_int_equal(corpus_open("corpus", NULL, &corpus, &error), 0);
    add_under_watch(&corpus, name);
    assert_int_equal(corpus_add(&corpus, "abc", 3, &error), 0);

    AUTO_FREE char *path = xasprintf("corpus/%s", name);
    assert_int_equal(truncate(path, 1), 0);
    add_under_watch(&corpus, name);
    corpus_close(&corpus);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(limits_are_exact_and_hold_over_all_paths),
        cmocka_unit_test(an_input_appears_whole_whether_new_or_repaired),
    };
    char dir[] = "/tmp/fuzzpipe-corpus-XXXXXX";
    if (!mkdtemp(dir) || chdir(dir) < 0)
        return EXIT_FAILURE;
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    return directory_remove(dir) < 0 ? EXIT_FAILURE : failures;
}
