#include "db/delivery.h"

#include "base/file.h"
#include "unit.h"

/* expected has each receiver's key and problem. */
static void assert_stuck(Db *db, const char *expected) {
    CLEANUP(stuck_receiver_list_done) StuckReceiverList stuck = { 0 };
    CLEANUP(buffer_done) Buffer text = { 0 };

    assert_int_equal(delivery_list_stuck(db, &stuck), 0);
    LIST_FOREACH (receiver, &stuck) {
        assert_in_range(receiver->since, time_now() - HOUR, time_now());
        buffer_printf(&text, "%s:%s;", receiver->key, receiver->problem);
    }
    assert_string_equal(buffer_text(&text), expected);
}

static void a_stuck_receiver_is_listed_once_until_it_is_well(void **state) {
    char directory[] = "/tmp/fuzzpipe-test-XXXXXX";
    AUTO_JSON json_t *event = json_object();
    CLEANUP(notice_done) Notice first = { 0 };
    Db *db = NULL;
    Error error;
    (void) state;

    assert_non_null(mkdtemp(directory));
    assert_int_equal(db_open(directory, DB_CREATE, &db, &error), 0);
    for (int i = 0; i < 2; i++)
        assert_int_equal(db_end(db, db_begin(db, TRANSACTION_LIGHT) ?: notice_add(db, event)), 0);
    assert_int_equal(delivery_next(db, "hook", &first), 0);
    assert_stuck(db, "");

    assert_int_equal(delivery_set_taken(db, "hook", first.id + 1), 0);
    assert_int_equal(delivery_set_aside_failed(db, "hook", first.id, "refused", true), 0);
    assert_stuck(db, "hook:refused;");
    assert_int_equal(delivery_set_problem(db, "hook", "down"), 0);
    assert_stuck(db, "hook:down;");
    assert_int_equal(delivery_set_problem(db, "hook", NULL), 0);
    assert_int_equal(delivery_set_taken(db, "hook", first.id), 0);
    assert_stuck(db, "");

    assert_int_equal(delivery_set_tracker_refusal(db, "tracker", "too long"), 0);
    assert_stuck(db, "tracker:too long;");
    assert_int_equal(delivery_prune(db, time_now() + 1), 0);
    assert_stuck(db, "");
    db_close(db);
    assert_int_equal(directory_remove(directory), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = { cmocka_unit_test(a_stuck_receiver_is_listed_once_until_it_is_well) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
