/* cron's times as calendar events. fuzz-schedule-cron.bats checks the events against systemd. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "../../bin/fuzz-schedule/cron.h"

typedef struct Case {
    const char *text, *expected;
} Case;

static void each_form_gives_its_events(void **state) {
    static const Case cases[] = {
        { "* * * * *", "*-*-* *:*:00" },
        { " 0\t2  * * *\n", "*-*-* 02:00:00" },
        { "*/20 1-7/3,22 * * *", "*-*-* 01,04,07,22:00,20,40:00" },
        { "*/60 */24 */31 */5 *", "*-01,06,11-01 00:00:00" },
        { "08 09 * JAN,october-Dec mon-WED", "Mon,Tue,Wed *-01,10,11,12-* 09:08:00" },
        { "0 0 * * 0", "Sun *-*-* 00:00:00" },
        { "0 0 * * 7", "Sun *-*-* 00:00:00" },
        { "0 0 * * fri-sun", "Sun,Fri,Sat *-*-* 00:00:00" },
        { "0 0 * * sun-sun", "Sun *-*-* 00:00:00" },
        { "0 0 * * 1-7", "*-*-* 00:00:00" },
        { "0 0 29 2 *", "*-02-29 00:00:00" },
        { "30 4 1,15 * 5", "*-*-01,15 04:30:00 | Fri *-*-* 04:30:00" },
        { "0 0 1-31 * 5", "*-*-* 00:00:00 | Fri *-*-* 00:00:00" },
        { "0 0 */10 * 5", "Fri *-*-01,11,21,31 00:00:00" },
        { "0 0 31 2 1", "Mon *-02-* 00:00:00" },
        { "@hourly", "*-*-* *:00:00" },
        { "@daily", "*-*-* 00:00:00" },
        { "@midnight", "*-*-* 00:00:00" },
        { "@WEEKLY", "Sun *-*-* 00:00:00" },
        { "@monthly", "*-*-01 00:00:00" },
        { "@yearly", "*-01-01 00:00:00" },
        { "@annually", "*-01-01 00:00:00" },
    };
    (void) state;
    for (const Case *c = cases; c < cases + ARRAY_SIZE(cases); c++) {
        CLEANUP(strv_done) Strv events = { 0 };
        Error error = { "" };
        assert_true(cron_is_meant(c->text));
        const int r = cron_to_calendar(c->text, &events, &error);
        assert_string_equal(error.message, "");
        assert_int_equal(r, 0);
        AUTO_FREE char *joined = strv_join(&events, " | ");
        assert_string_equal(joined, c->expected);
    }
}

static void each_fault_has_its_cure(void **state) {
    static const Case cases[] = {
        { "60 * * * *", "'60' is no minute; write 0 to 59" },
        { "0 24 * * *", "'24' is no hour; write 0 to 23" },
        { "0 0 0 * *", "'0' is no day of the month; write 1 to 31" },
        { "0 0 L * *", "'L' is no day of the month; write 1 to 31" },
        { "0 0 * ju *", "'ju' is no month; write 1 to 12, or a name like Feb" },
        { "0 0 * * 8", "'8' is no weekday; write 0 to 7, or a name like Mon" },
        { "1,,2 * * * *", "'' is no minute; write 0 to 59" },
        { "-1 * * * *", "'' is no minute; write 0 to 59" },
        { "*-5 * * * *", "'*' is no minute; write 0 to 59" },
        { "1-2-3 * * * *", "'2-3' is no minute; write 0 to 59" },
        { "99999999999999999999 * * * *", "'99999999999999999999' is no minute; write 0 to 59" },
        { "0 22-2 * * *", "22-2 runs backwards; write 22-23,0-2" },
        { "*/0 * * * *", "'0' is no step for the minute; write 1 to 60" },
        { "*/90 * * * *", "'90' is no step for the minute; write 1 to 60" },
        { "5/10 * * * *", "a step needs a range; write 5-59/10" },
        { "0 0 30,31 feb *", "that month has no such day; write an earlier one" },
        { "0 0 2 * * *", "it has 6 fields; write five: minute, hour, day, month, weekday" },
        { "@reboot", "a live campaign goes on after a reboot by itself; start it once" },
        { "@nightly", "write one of @hourly, @daily, @weekly, @monthly and @yearly" },
        { "@daily UTC", "write one of @hourly, @daily, @weekly, @monthly and @yearly" },
    };
    (void) state;
    for (const Case *c = cases; c < cases + ARRAY_SIZE(cases); c++) {
        CLEANUP(strv_done) Strv events = { 0 };
        Error error = { "" };
        assert_true(cron_is_meant(c->text));
        assert_int_equal(cron_to_calendar(c->text, &events, &error), -EINVAL);
        assert_string_equal(error.message, c->expected);
        assert_int_equal(events.count, 0);
    }
}

static void a_calendar_event_is_not_taken_for_cron(void **state) {
    (void) state;
    assert_false(cron_is_meant("daily"));
    assert_false(cron_is_meant("Mon..Fri *-*-* 02:00:00 Europe/Berlin"));
    assert_false(cron_is_meant("@1900000000"));
    assert_false(cron_is_meant(""));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_form_gives_its_events),
        cmocka_unit_test(each_fault_has_its_cure),
        cmocka_unit_test(a_calendar_event_is_not_taken_for_cron),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
