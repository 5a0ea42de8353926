/* Writing HTML in which data cannot become markup. */
#pragma once

#include "base/buffer.h"
#include "base/clock.h"

/* Appends format, which is markup. Each %s is text, fit for an element or a quoted attribute, with
 * its control characters shown as \xNN. The only other conversions are %d and %zu. */
void html(Buffer *out, const char *format, ...) PRINTF(2, 3);

/* Text for a <pre>: as %s, but newlines stay. */
void html_lines(Buffer *out, const char *text);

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
