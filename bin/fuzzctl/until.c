#include "until.h"

#include <stdbool.h>
#include <string.h>
#include <time.h>

typedef enum Day {
    DAY_NEXT,
    DAY_TOMORROW,
    DAY_OF_WEEK,
    DAY_OF_YEAR,
} Day;

/* Returns what follows the day, which may be none. */
static const char *read_day(const char *text, struct tm *when, Day *ret_day) {
    static const char *const forms[] = { [DAY_OF_WEEK] = "%a", [DAY_OF_YEAR] = "%Y-%m-%d" };

    for (Day day = DAY_OF_WEEK; day <= DAY_OF_YEAR; day++) {
        struct tm read = *when;
        const char *rest = strptime(text, forms[day], &read);
        if (rest) {
            *when = read;
            *ret_day = day;
            return rest + (day == DAY_OF_YEAR && (*rest == 'T' || *rest == 't'));
        }
    }
    const bool tomorrow = strncasecmp(text, "tomorrow", strlen("tomorrow")) == 0;
    *ret_day = tomorrow ? DAY_TOMORROW : DAY_NEXT;
    return text + (tomorrow ? strlen("tomorrow") : 0);
}

static int64_t days_later(struct tm when, int days) {
    when.tm_mday += days;
    when.tm_isdst = -1;
    return (int64_t) mktime(&when) * SECOND;
}

static bool date_exists(struct tm when) {
    const int day = when.tm_mday;
    return timegm(&when) != -1 && when.tm_mday == day;
}

static int64_t local_parse(const char *text, int64_t now) {
    const time_t seconds = (time_t) (now / SECOND);
    struct tm when;
    Day day;

    (void) localtime_r(&seconds, &when);
    const int today = when.tm_wday;
    const char *rest = read_day(text, &when, &day);
    when.tm_hour = when.tm_min = when.tm_sec = 0;
    if (*rest != '\0' || day == DAY_NEXT)
        rest = strptime(rest, " %H:%M", &when);
    if (rest && *rest == ':')
        rest = strptime(rest, ":%S", &when);
    if (!rest || *rest != '\0' || !date_exists(when))
        return -1;

    const int days = day == DAY_OF_WEEK ? (when.tm_wday - today + 7) % 7 : day == DAY_TOMORROW;
    const int64_t time = days_later(when, days);
    if (time > now || day == DAY_OF_YEAR)
        return MAX(time, 0);
    return days_later(when, days + (day == DAY_OF_WEEK ? 7 : 1));
}

int until_parse(const char *text, int64_t now, int64_t *ret_time, Error *error) {
    int64_t time = -1;
    const int size = time_parse(text, &time);

    if (size < 0 || text[size] != '\0')
        time = local_parse(text, now);
    if (time < 0)
        return error_set(error, -EINVAL,
                         "--until cannot be '%s'; write it like 08:00, 'Mon 08:00' or '2027-01-04 08:00'",
                         text);
    if (time <= now)
        return error_set(error, -ERANGE, "--until %s has passed", text);
    *ret_time = time;
    return 0;
}
