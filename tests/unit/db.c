#include "base/file.h"
#include "db/attempt.h"
#include "db/bug.h"
#include "db/change.h"
#include "db/crash.h"
#include "db/query.h"
#include "db/sample.h"
#include "db/standing.h"
#include "unit.h"

static char directory[] = "/tmp/fuzzpipe-test-XXXXXX";

static int open_db(void **state) {
    Error error;
    memcpy(strrchr(directory, '-') + 1, "XXXXXX", sizeof "XXXXXX");
    return mkdtemp(directory) ? db_open(directory, DB_CREATE, (Db **) state, &error) : -1;
}

static int close_db(void **state) {
    db_close(*state);
    return directory_remove(directory);
}

static int64_t create(Db *db, const char *instance) {
    const Settings nothing = settings_empty(), settings = settings_defaults();
    int64_t id = ABSENT;
    assert_int_equal(campaign_create(db,
                                     &(NewCampaign){ "t", instance, "native", true, &nothing, &settings,
                                                     ABSENT, "me", NULL },
                                     &id),
                     0);
    return id;
}

#define assert_answer(db, wanted, ...)                                                                       \
    do {                                                                                                     \
        int64_t answer;                                                                                      \
        assert_int_equal(db_integer(db, &answer, __VA_ARGS__), 0);                                           \
        assert_int_equal(answer, wanted);                                                                    \
    } while (0)

static void every_cell_of_the_state_table_holds(void **state) {
    /* From the row's state to queued, starting, running, paused, crashed, restarting, completed, failed. */
    static const char *const table[STATE_COUNT] = {
        ".x.x..xx", "x.xxxxxx", "x..xxxxx", "x....xxx", "x..x.xxx", "xx.x..xx", "........", "........",
    };
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    Db *db = *state;

    for (State from = 0; from < STATE_COUNT; from++)
        for (State to = 0; to < STATE_COUNT; to++) {
            AUTO_FREE char *instance = xasprintf("t:%d.%d", from, to);
            const int64_t id = create(db, instance);
            const bool legal = table[from][to] == 'x';
            if (from != STATE_QUEUED)
                assert_int_equal(campaign_move(db, id, &(Move){ .to = STATE_STARTING }), 0);
            if (from > STATE_STARTING)
                assert_int_equal(campaign_move(db, id, &(Move){ .to = from }), 0);

            assert_int_equal(campaign_move(db, id, &(Move){ .to = to }), legal ? 0 : -EPERM);
            assert_int_equal(campaign_get(db, id, &campaign), 0);
            assert_int_equal(campaign.state, legal ? to : from);
            assert_int_equal(campaign.ended_at != ABSENT, state_is_final(campaign.state));
            const bool paused_in_queue = from == STATE_QUEUED && to == STATE_PAUSED;
            assert_int_equal(campaign.reserved, campaign.state != STATE_QUEUED &&
                                                    campaign.ended_at == ABSENT && !paused_in_queue);
        }
}

static void a_newcomer_has_no_claim_on_the_past(void **state) {
    Db *db = *state;
    const int64_t old = create(db, "t");
    assert_int_equal(db_run(db, "UPDATE campaign SET slice = 1, share = 5000"), 0);
    assert_answer(db, 5000, "SELECT share FROM campaign WHERE id = ?1", INT(create(db, "t:2")));
    assert_answer(db, 5000, "SELECT share FROM campaign WHERE id = ?1", INT(old));
}

static void a_turn_costs_the_cpu_time_that_it_got_but_at_least_half(void **state) {
    static const int64_t used_and_charged[][2] = {
        { 10 * SECOND, 10 * SECOND }, { 12 * SECOND, 10 * SECOND },
        { 8 * SECOND, 8 * SECOND },   { 0, 5 * SECOND },
        { ABSENT, 10 * SECOND },
    };
    Db *db = *state;

    for (size_t i = 0; i < ARRAY_SIZE(used_and_charged); i++) {
        const int64_t id = create(db, "t");
        const CampaignUsage account = { .turn_time = 10 * SECOND, .cpu_time = used_and_charged[i][0] };
        assert_int_equal(campaign_move(db, id, &(Move){ .to = STATE_STARTING }), 0);
        assert_int_equal(campaign_account(db, id, &account), 0);
        assert_int_equal(campaign_move(db, id, &(Move){ .to = STATE_QUEUED }), 0);
        assert_answer(db, used_and_charged[i][1], "SELECT share * priority FROM campaign WHERE id = ?1",
                      INT(id));
        assert_int_equal(campaign_move(db, id, &(Move){ .to = STATE_COMPLETED }), 0);
    }
}

static void a_share_of_minus_one_is_stored_as_a_number(void **state) {
    Db *db = *state;
    const int64_t id = create(db, "t");
    const CampaignUsage usage = { .turn_time = SECOND, .cpu_time = SECOND - settings_defaults().priority };

    assert_int_equal(campaign_move(db, id, &(Move){ .to = STATE_STARTING }), 0);
    assert_int_equal(campaign_account(db, id, &usage), 0);
    assert_answer(db, 1, "SELECT share = -1 FROM campaign");
}

static void a_late_slice_shortens_the_turn_unless_the_user_has_chosen_one(void **state) {
    Db *db = *state;
    const int64_t id = create(db, "t");

    assert_int_equal(campaign_move(db, id, &(Move){ .to = STATE_STARTING }), 0);
    assert_int_equal(campaign_account(db, id, &(CampaignUsage){ .turn_time = HOUR, .cpu_time = ABSENT }), 0);
    assert_int_equal(campaign_give_slice(db, id, MINUTE), 0);
    assert_answer(db, MINUTE, "SELECT turn_time FROM campaign");
    /* The slice is now among its overrides, like one that the user gave. */
    assert_int_equal(campaign_give_slice(db, id, SECOND), 0);
    assert_answer(db, MINUTE, "SELECT turn_time FROM campaign");
    assert_answer(db, MINUTE, "SELECT slice FROM campaign");
}

static void a_series_stays_small_and_even_and_keeps_its_ends(void **state) {
    CLEANUP(sample_list_done) SampleList samples = { 0 };
    Db *db = *state;
    const int64_t id = create(db, "t"), steps = 20000;

    assert_int_equal(db_begin(db, TRANSACTION_LIGHT), 0);
    for (int64_t i = 1; i <= steps; i++) {
        assert_int_equal(campaign_account(db, id, &(CampaignUsage){ .run_time = 7 * SECOND }), 0);
        assert_int_equal(campaign_set_status(db, id, &(CampaignStatus){ .time = i, .executions = i }), 1);
        assert_int_equal(sample_take(db, id), 0);
    }
    assert_int_equal(db_end(db, sample_list(db, id, &samples)), 0);
    assert_in_range(samples.count, SAMPLES_MAX / 2, SAMPLES_MAX);
    assert_int_equal(samples.items[0].executions, 1);
    assert_int_equal(samples.items[samples.count - 1].executions, steps);
    for (size_t i = 1; i < samples.count; i++)
        assert_in_range(samples.items[i].executions - samples.items[i - 1].executions, 1,
                        2 * steps / SAMPLES_MAX);
}

/* One attempt, from the queue and back to it. */
static void take_turn(Db *db, int64_t id, const char *variant) {
    char text[] = "{}";
    const Build build = { .digest = text, .name = text, .stamp = text, .modules = text, .build_args = text };
    int64_t number = 0;

    assert_int_equal(campaign_move(db, id, &(Move){ .to = STATE_STARTING }), 0);
    assert_int_equal(attempt_begin(db, id, &(NewAttempt){ .build = &build, .variant = variant }, &number), 0);
    assert_int_equal(attempt_end(db, id, number, &(AttemptEnd){ .time = number, .reason = REASON_SWITCHED }),
                     0);
    assert_int_equal(campaign_move(db, id, &(Move){ .to = STATE_QUEUED }), 0);
}

static void a_live_campaign_keeps_its_latest_attempts_and_those_that_triage_needs(void **state) {
    Db *db = *state;
    const int64_t id = create(db, "t");

    assert_int_equal(db_begin(db, TRANSACTION_DURABLE), 0);
    assert_int_equal(db_run(db, "INSERT INTO lane (id, target, kind, hint) VALUES (1, 't', 'crash', 0)"), 0);
    assert_int_equal(
        db_run(db,
               "INSERT INTO crash (target, campaign_id, sha256, kind, path, discovered_at, lane_id)"
               " VALUES ('t', ?1, '', 'crash', '', 50, 1)",
               INT(id)),
        0);
    for (int turn = 1; turn <= 1200; turn++)
        take_turn(db, id, turn % 2 ? "address" : "none");
    assert_answer(db, 50, "SELECT min(number) FROM attempt WHERE number > 2");

    assert_int_equal(db_run(db, "UPDATE crash SET lane_id = NULL"), 0);
    for (int turn = 1; turn <= 100; turn++)
        take_turn(db, id, "none");
    assert_answer(db, 301, "SELECT min(number) FROM attempt WHERE number > 2");
    assert_answer(db, 1002, "SELECT count(*) FROM attempt");
    assert_answer(db, 1011, "SELECT count(*) FROM change");
    assert_int_equal(db_end(db, 0), 0);
}

static void a_rejected_statement_is_no_passing_error(void **state) {
    Db *db = *state;
    const int64_t id = create(db, "t");

    assert_int_equal(db_run(db, "SELECT * FROM nowhere"), DB_REJECTED);
    assert_int_equal(db_run(db, "UPDATE campaign SET target = NULL"), DB_REJECTED);
    assert_int_equal(db_run(db, "UPDATE campaign SET share = 'text'"), DB_REJECTED);
    assert_int_equal(db_run(db, "UPDATE change SET campaign_id = 99"), DB_REJECTED);
    assert_false(db_error_is_passing(DB_REJECTED));

    assert_int_equal(
        db_run(db, "CREATE TRIGGER t BEFORE INSERT ON change BEGIN SELECT RAISE(ABORT, 'no way'); END"), 0);
    assert_int_equal(campaign_move(db, id, &(Move){ .to = STATE_STARTING }), DB_REJECTED);
    assert_non_null(strstr(db_message(db), "rejects a statement: no way"));
    assert_answer(db, true, "SELECT state = 'queued' AND NOT reserved FROM campaign");
}

/* Makes SQLite's nth write fail, and with lasting all later ones too. */
static int writes_left;
static bool lasting;
static ssize_t (*real_write)(int, const void *, size_t, off_t);

static ssize_t failing_write(int fd, const void *data, size_t size, off_t offset) {
    if (--writes_left == 0 || (lasting && writes_left < 0)) {
        errno = ENOSPC;
        return -1;
    }
    return real_write(fd, data, size, offset);
}

static void a_crash_is_recorded_whole_or_not_at_all(void **state) {
    sqlite3_vfs *vfs = sqlite3_vfs_find(NULL);
    Db *db = *state;
    const int64_t id = create(db, "t");
    int64_t recorded = 0;

    real_write = (__typeof__(real_write)) vfs->xGetSystemCall(vfs, "pwrite64");
    assert_non_null(real_write);
    for (int pass = 0; pass < 2; pass++)
        for (int nth = 1, r = -1; r < 0; nth++) {
            AUTO_FREE char *sha256 = xasprintf("%064d", pass);
            lasting = pass;
            writes_left = nth;
            assert_int_equal(vfs->xSetSystemCall(vfs, "pwrite64", (sqlite3_syscall_ptr) failing_write), 0);
            r = crash_record(db, &(NewCrash){ id, NULL, "/nowhere/crash-1", KIND_CRASH, sha256, 1, 1, NULL });
            assert_int_equal(vfs->xSetSystemCall(vfs, "pwrite64", NULL), 0);

            assert_true(r == 1 ? nth > 3 : r == -ENOSPC);
            recorded += r == 1;
            assert_answer(db, recorded, "SELECT count(*) FROM crash");
            assert_answer(db, recorded, "SELECT crash_count FROM campaign");
            assert_answer(db, recorded, "SELECT sum(count) FROM tally");
            assert_answer(db, true, "SELECT integrity_check = 'ok' FROM pragma_integrity_check");
        }
    /* SQLite still remembers the last ENOSPC. */
    assert_int_equal(db_run(db, "UPDATE campaign SET target = NULL"), DB_REJECTED);
}

static ssize_t broken_write(int fd, const void *data, size_t size, off_t offset) {
    (void) fd, (void) data, (void) size, (void) offset;
    errno = EIO;
    return -1;
}

static void an_io_error_is_a_passing_one(void **state) {
    sqlite3_vfs *vfs = sqlite3_vfs_find(NULL);
    Db *db = *state;
    const int64_t id = create(db, "t");

    assert_int_equal(vfs->xSetSystemCall(vfs, "pwrite64", (sqlite3_syscall_ptr) broken_write), 0);
    const int r = campaign_move(db, id, &(Move){ .to = STATE_STARTING });
    assert_int_equal(vfs->xSetSystemCall(vfs, "pwrite64", NULL), 0);
    assert_int_equal(r, -EIO);
    assert_true(db_error_is_passing(r));
    assert_int_equal(campaign_move(db, id, &(Move){ .to = STATE_STARTING }), 0);
}

static void change_bugs_at_random(Db *db, unsigned *seed) {
    static const char *const targets[] = { "a", "b", "c" };
    const int64_t bug = rand_r(seed) % 6 + 1, other = rand_r(seed) % 6 + 1, example = rand_r(seed) % 12 + 1;
    const char *target = targets[rand_r(seed) % 3];
    int r = 0;

    switch (rand_r(seed) % 6) {
    case 0:
        r = example_add_hit(db, example, target, 1, rand_r(seed) % 3 * SECOND);
        break;
    case 1:
        r = example_remove_hit(db, example, target);
        break;
    case 2:
        r = bug_set_status(db, bug, (BugStatus) (rand_r(seed) % BUG_STATUS_COUNT), NULL);
        break;
    case 3:
        r = bug == other ? 0 : bug_merge(db, bug, other);
        break;
    default:
        r = example_move(db, example, bug);
    }
    assert_int_equal(r, 0);
}

#define COUNTED_AFRESH                                                                                       \
    "SELECT hit.target, status, count(DISTINCT bug.id), sum(lost_time) FROM hit"                             \
    " JOIN example ON example.id = example_id JOIN bug ON bug.id = bug_id GROUP BY hit.target, status"
#define COUNTS_KEPT "SELECT * FROM bug_count WHERE count != 0 OR lost_time != 0"

static void the_counts_of_bugs_follow_every_change(void **state) {
    Db *db = *state;
    unsigned seed = 1;

    assert_int_equal(db_begin(db, TRANSACTION_LIGHT), 0);
    for (int64_t id = 0; id < 6;) {
        assert_int_equal(bug_create(db, ABSENT, &id), 0);
        for (int i = 0; i < 2; i++)
            assert_int_equal(
                db_run(db,
                       "INSERT INTO example (bug_id, signature, shape, version, pattern, title, kind,"
                       " weak, report, target, input, size, stamp)"
                       " VALUES (?1, '', '', 1, '', '', '', 0, '', 'a', '', 0, '')",
                       INT(id)),
                0);
    }
    for (int step = 0; step < 1000; step++) {
        change_bugs_at_random(db, &seed);
        assert_answer(db, 0, "SELECT count(*) FROM (" COUNTED_AFRESH " EXCEPT " COUNTS_KEPT ")");
        assert_answer(db, 0, "SELECT count(*) FROM (" COUNTS_KEPT " EXCEPT " COUNTED_AFRESH ")");
    }
    assert_answer(db, 3, "SELECT count(DISTINCT target) FROM bug_count WHERE lost_time > 0");
    assert_int_equal(db_end(db, 0), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(every_cell_of_the_state_table_holds, open_db, close_db),
        cmocka_unit_test_setup_teardown(a_newcomer_has_no_claim_on_the_past, open_db, close_db),
        cmocka_unit_test_setup_teardown(a_turn_costs_the_cpu_time_that_it_got_but_at_least_half, open_db,
                                        close_db),
        cmocka_unit_test_setup_teardown(a_share_of_minus_one_is_stored_as_a_number, open_db, close_db),
        cmocka_unit_test_setup_teardown(a_late_slice_shortens_the_turn_unless_the_user_has_chosen_one,
                                        open_db, close_db),
        cmocka_unit_test_setup_teardown(a_series_stays_small_and_even_and_keeps_its_ends, open_db, close_db),
        cmocka_unit_test_setup_teardown(a_live_campaign_keeps_its_latest_attempts_and_those_that_triage_needs,
                                        open_db, close_db),
        cmocka_unit_test_setup_teardown(a_crash_is_recorded_whole_or_not_at_all, open_db, close_db),
        cmocka_unit_test_setup_teardown(a_rejected_statement_is_no_passing_error, open_db, close_db),
        cmocka_unit_test_setup_teardown(an_io_error_is_a_passing_one, open_db, close_db),
        cmocka_unit_test_setup_teardown(the_counts_of_bugs_follow_every_change, open_db, close_db),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
