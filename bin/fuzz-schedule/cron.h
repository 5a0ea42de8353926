/* The times of crontab(5), as the calendar events of systemd.time(7). */
#pragma once

#include "base/error.h"
#include "base/strv.h"

/* Whether text is meant as cron's: a name such as @daily, or five words or more, which no calendar
 * event has. It need not be valid. */
bool cron_is_meant(const char *text);

/* Adds the events, one or two, that together come at the times that text names.
 * Returns 0 or -EINVAL. The error gives the fault and the remedy, but no place. */
int cron_to_calendar(const char *text, Strv *events, Error *error);
