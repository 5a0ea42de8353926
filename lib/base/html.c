#include "base/html.h"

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
