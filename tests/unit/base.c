#include <errno.h>

#include "base/path.h"
#include "base/quantity.h"
#include "base/splitter.h"
#include "unit.h"

static void expect_quantity(int (*parse)(const char *, int64_t *), const char *text, int64_t wanted) {
    int64_t value = ABSENT;
    const int r = parse(text, &value);
    if ((r < 0 ? r : value) != wanted)
        fail_msg("'%s' gives %lld", text, (long long) (r < 0 ? r : value));
}

static void quantities_read_as_people_write_them(void **state) {
    (void) state;
    expect_quantity(parse_duration, "90", 90 * SECOND);
    expect_quantity(parse_duration, "1H30m", 90 * MINUTE);
    expect_quantity(parse_duration, "1.5d", 36 * HOUR);
    expect_quantity(parse_duration, "", -EINVAL);
    expect_quantity(parse_duration, "-1s", -EINVAL);
    expect_quantity(parse_duration, "999999999999d", -ERANGE);
    expect_quantity(parse_size, "512m", 512 * MIB);
    expect_quantity(parse_size, "2GiB", 2 * GIB);
    expect_quantity(parse_size, "2 apples", -EINVAL);
    expect_quantity(parse_cpus, "0.25", 250);
}

static void expect_text(char *found, const char *wanted) {
    assert_string_equal(found, wanted);
    free(found);
}

static void foreign_text_is_made_safe(void **state) {
    (void) state;
    expect_text(text_printable("a\033[2J\xff é"), "a\\x1b[2J\\xff é");
    expect_text(text_shell_quote("it's"), "'it'\\''s'");
    expect_text(path_join("/a/b", "../c//d/."), "/a/c/d");
    assert_null(path_below("/ab", "/a"));
}

static void lines_are_the_same_however_the_reads_fall(void **state) {
    static const char stream[] = "one\n\nfour\nfive!\ntwelve bytes\nend";
    (void) state;

    for (size_t step = 1; step < sizeof stream; step++) {
        CLEANUP(splitter_done) Splitter splitter = { .limit = 4 };
        CLEANUP(buffer_done) Buffer found = { 0 };
        Line line;

        for (const char *data = stream; *data;)
            for (size_t size = MIN(step, strlen(data)); splitter_next(&splitter, &data, &size, &line);)
                buffer_printf(&found, "%s%c", line.text, line.cut ? '+' : '|');
        assert_true(splitter_finish(&splitter, &line));
        buffer_puts(&found, line.text);
        assert_string_equal(found.data, "one||four|five+!|twel+ve b+ytes|end");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantities_read_as_people_write_them),
        cmocka_unit_test(foreign_text_is_made_safe),
        cmocka_unit_test(lines_are_the_same_however_the_reads_fall),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
