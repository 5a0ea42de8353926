#include "html.h"

#include <math.h>
#include <stdio.h>

#include "base/quantity.h"
#include "base/text.h"
#include "base/url.h"

void html_link(Buffer *out, const char *url, const char *text) {
    if (url && url_after_scheme(url))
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
