/* The choice of commits in a bisection, on every short history and many long ones. */
#include "../../bin/fuzz-bisect/search.h"

#include <math.h>

#include "unit.h"

enum {
    COMMITS_MAX = 400
};

typedef struct Result {
    Bounds bounds;
    size_t tries;
} Result;

/* The turn is the commit at that index. Those from first_broken on, up to end_broken, give no verdict. */
static Result search(size_t count, size_t turn, size_t first_broken, size_t end_broken) {
    Place places[COMMITS_MAX] = { { .side = SIDE_AFTER } };
    const Line line = { places, count };
    size_t tries = 1;

    for (size_t next; (next = search_narrow(&line)) != SEARCH_DONE; tries++) {
        assert_int_equal(places[next].side, SIDE_UNTRIED);
        places[next].side = next <= turn ? SIDE_AFTER : SIDE_BEFORE;
        if (next >= first_broken && next < end_broken)
            places[next].side = SIDE_UNKNOWN;
    }
    return (Result){ search_bounds(&line), tries };
}

static void every_turn_is_found_within_the_bound(void **state) {
    (void) state;
    for (size_t count = 1; count <= COMMITS_MAX; count += count < 40 ? 1 : 40)
        for (size_t turn = 0; turn < count; turn++) {
            const Result result = search(count, turn, 0, 0);
            assert_int_equal(result.bounds.after, turn);
            assert_int_equal(result.bounds.before, turn + 1);
            assert_true((double) result.tries <= 2 * log2((double) count) + 3);
        }
}

static void a_broken_stretch_widens_the_range_only_by_itself(void **state) {
    (void) state;
    for (size_t turn = 0; turn < 40; turn++)
        for (size_t first = 1; first < 40; first++)
            for (size_t end = first + 1; end <= 40 && end - first <= 15; end++) {
                const Bounds bounds = search(40, turn, first, end).bounds;
                const bool is_hidden = turn + 1 >= first && turn < end;
                assert_int_equal(bounds.after, is_hidden ? first - 1 : turn);
                assert_int_equal(bounds.before, is_hidden ? end : turn + 1);
            }
}

static void a_long_broken_stretch_is_not_built_whole(void **state) {
    (void) state;
    const Result result = search(COMMITS_MAX, 200, 20, 380);
    assert_int_equal(result.bounds.after, 19);
    assert_int_equal(result.bounds.before, 380);
    assert_true(result.tries < 45);
}

static void a_few_good_commits_are_found_in_front_of_a_broken_past(void **state) {
    (void) state;
    Place places[COMMITS_MAX] = { { .side = SIDE_AFTER } };
    const Line line = { places, COMMITS_MAX };

    for (size_t next; (next = search_narrow(&line)) != SEARCH_DONE;)
        places[next].side = next <= 4 ? SIDE_AFTER : next >= 22 && next < 28 ? SIDE_BEFORE : SIDE_UNKNOWN;
    assert_int_equal(search_bounds(&line).before, 22);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_turn_is_found_within_the_bound),
        cmocka_unit_test(a_broken_stretch_widens_the_range_only_by_itself),
        cmocka_unit_test(a_long_broken_stretch_is_not_built_whole),
        cmocka_unit_test(a_few_good_commits_are_found_in_front_of_a_broken_past),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
