#pragma once

#include "base/clock.h"
#include "base/error.h"

/* Reads a time after now: RFC 3339, or in local time "2027-01-04 08:00[:30]", "2027-01-04", or the
 * next "08:00[:30]", "Mon 08:00" or "tomorrow 08:00". -ERANGE for one that has passed. */
int until_parse(const char *text, int64_t now, int64_t *ret_time, Error *error);
