/* Times and durations are microseconds in an int64_t; times count from the Unix epoch. */
#pragma once

#include <stdint.h>

#define MSEC INT64_C(1000)
#define SECOND INT64_C(1000000)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)

/* A short string by value, for use among printf's arguments: time_format(t).text. */
typedef struct ShortText {
    char text[48];
} ShortText;

int64_t time_now(void);
int64_t time_monotonic(void);

void time_sleep(int64_t duration);

/* The milliseconds for which poll() should wait to reach a monotonic deadline. */
int time_poll_timeout(int64_t deadline);

/* RFC 3339 in UTC, to the millisecond: 2026-01-31T08:15:00.250Z. */
ShortText time_format(int64_t time);

/* Reads an RFC 3339 time, with any fraction and offset, from the start of text.
 * Returns the number of bytes that it took, or -EINVAL. */
int time_parse(const char *text, int64_t *ret_time);
