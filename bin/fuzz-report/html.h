/* Links, times and numbers, as the pages show them. */
#pragma once

#include "base/clock.h"
#include "base/html.h"

/* A link if url is http or https, else the bare text. url may be NULL. */
void html_link(Buffer *out, const char *url, const char *text);

/* A <time> in UTC, to the minute. */
void html_time(Buffer *out, int64_t time);

/* 1,234,567, with decimals only below 10; "unknown" for NAN. */
ShortText format_number(double number);

/* "1 crash", "2 crashes". */
ShortText format_counted(double count, const char *one, const char *many);

/* 1h30m; "unknown" for NAN. */
ShortText format_seconds(double seconds);
