#include "html.h"

#include <math.h>
#include <stdio.h>
#include <strings.h>

#include "base/quantity.h"
#include "base/text.h"

static void escape(Buffer *out, const char *text) {
    AUTO_FREE char *printable = text_printable(text);
    for (const char *at = printable; *at; at++)
        if (strchr("&<>\"'", *at))
            buffer_printf(out, "&#%d;", *at);
        else
            buffer_append(out, at, 1);
}

void html(Buffer *out, const char *format, ...) {
    va_list ap;
    va_start(ap, format);
    while (*format) {
        const char *rest;
        if ((rest = startswith(format, "%s")))
            escape(out, va_arg(ap, const char *));
        else if ((rest = startswith(format, "%d")))
            buffer_printf(out, "%d", va_arg(ap, int));
        else if ((rest = startswith(format, "%zu")))
            buffer_printf(out, "%zu", va_arg(ap, size_t));
        else if (*format == '%')
            abort();
        else {
            rest = strchrnul(format, '%');
            buffer_append(out, format, (size_t) (rest - format));
        }
        format = rest;
    }
    va_end(ap);
}

void html_lines(Buffer *out, const char *text) {
    AUTO_FREE char *copy = xstrdup(text);
    for (char *rest = copy; rest;) {
        escape(out, strsep(&rest, "\n"));
        if (rest)
            buffer_puts(out, "\n");
    }
}

void html_link(Buffer *out, const char *url, const char *text) {
    if (url && (strncasecmp(url, "http://", 7) == 0 || strncasecmp(url, "https://", 8) == 0))
        html(out, "<a href='%s'>%s</a>", url, text);
    else
        html(out, "%s", text);
}

void html_time(Buffer *out, int64_t time) {
    const ShortText exact = time_format(time);
    ShortText shown = exact;
    char *seconds = strrchr(shown.text, ':'), *separator = strchr(shown.text, 'T');
    if (seconds && separator) {
        *seconds = '\0';
        *separator = ' ';
    }
    html(out, "<time datetime='%s'>%s UTC</time>", exact.text, shown.text);
}

ShortText format_number(double number) {
    ShortText digits, out = { "" };
    if (isnan(number))
        return (ShortText){ "unknown" };
    if (number < 10) {
        (void) snprintf(out.text, sizeof out.text, "%.2g", number);
        return out;
    }

    /* No sum of 64-bit counts has 32 digits, which leaves room for the commas. */
    (void) snprintf(digits.text, 32, "%.0f", number);
    char *to = out.text;
    for (const char *from = digits.text; *from;) {
        *to++ = *from++;
        if (*from && strlen(from) % 3 == 0)
            *to++ = ',';
    }
    return out;
}

ShortText format_counted(double count, const char *one, const char *many) {
    ShortText out = format_number(count);
    const size_t size = strlen(out.text);
    (void) snprintf(out.text + size, sizeof out.text - size, " %s", count == 1 ? one : many);
    return out;
}

ShortText format_seconds(double seconds) {
    if (isnan(seconds))
        return format_number(seconds);
    if (seconds >= (double) INT64_MAX / SECOND / 2)
        return format_counted(seconds, "second", "seconds");
    return format_duration((int64_t) seconds * SECOND);
}
