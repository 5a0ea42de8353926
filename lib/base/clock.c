#include "base/clock.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <time.h>

#include "base/alloc.h"

static int64_t clock_read(clockid_t clock) {
    struct timespec ts = { 0 };
    (void) clock_gettime(clock, &ts);
    return ts.tv_sec * SECOND + ts.tv_nsec / 1000;
}

int64_t time_now(void) {
    return clock_read(CLOCK_REALTIME);
}

int64_t time_monotonic(void) {
    return clock_read(CLOCK_MONOTONIC);
}

void time_sleep(int64_t duration) {
    (void) nanosleep(&(struct timespec){ .tv_sec = duration / SECOND, .tv_nsec = duration % SECOND * 1000 },
                     NULL);
}

int time_poll_timeout(int64_t deadline) {
    const int64_t now = time_monotonic();
    return deadline <= now ? 0 : (int) MIN((deadline - now - 1) / MSEC + 1, INT_MAX);
}

ShortText time_format(int64_t time) {
    const int64_t usec = MAX(time, 0);
    const time_t seconds = usec / SECOND;
    struct tm tm = { 0 };
    ShortText out;

    (void) gmtime_r(&seconds, &tm);
    const size_t size = strftime(out.text, sizeof out.text, "%Y-%m-%dT%H:%M:%S", &tm);
    (void) snprintf(out.text + size, sizeof out.text - size, ".%03dZ", (int) (usec % SECOND / MSEC));
    return out;
}

/* Reads a number of exactly that many digits, which must not exceed max. Unless after is NUL, that character
 * must follow, and is consumed too. */
static bool read_field(const char **at, int digits, int max, char after, int *ret_value) {
    int value = 0;
    for (; digits > 0; digits--, (*at)++) {
        if (!isdigit((unsigned char) **at))
            return false;
        value = value * 10 + (**at - '0');
    }
    *ret_value = value;
    return value <= max && (after == '\0' || *(*at)++ == after);
}

int time_parse(const char *text, int64_t *ret_time) {
    const char *at = text;
    struct tm tm = { 0 };

    if (!read_field(&at, 4, 9999, '-', &tm.tm_year) || !read_field(&at, 2, 12, '-', &tm.tm_mon) ||
        !read_field(&at, 2, 31, 'T', &tm.tm_mday) || !read_field(&at, 2, 23, ':', &tm.tm_hour) ||
        !read_field(&at, 2, 59, ':', &tm.tm_min) || !read_field(&at, 2, 60, '\0', &tm.tm_sec) ||
        tm.tm_mon == 0 || tm.tm_mday == 0)
        return -EINVAL;
    tm.tm_year -= 1900;
    tm.tm_mon -= 1;
    int64_t time = timegm(&tm) * SECOND;

    if (*at == '.')
        for (int64_t unit = SECOND / 10; isdigit((unsigned char) *++at); unit /= 10)
            time += (*at - '0') * unit;

    const char zone = *at++;
    if (zone == '+' || zone == '-') {
        int hours, minutes;
        if (!read_field(&at, 2, 23, '\0', &hours))
            return -EINVAL;
        at += *at == ':';
        if (!read_field(&at, 2, 59, '\0', &minutes))
            return -EINVAL;
        time += (zone == '+' ? -1 : 1) * (hours * HOUR + minutes * MINUTE);
    } else if (zone != 'Z')
        return -EINVAL;

    *ret_time = time;
    return (int) (at - text);
}
