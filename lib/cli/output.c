#include "cli/output.h"

#include <inttypes.h>
#include <time.h>

#include "base/text.h"

void output_json(json_t *object) {
    json_print(object, stdout);
    json_decref(object);
}

void output_line(const char *format, ...) {
    va_list ap;
    va_start(ap, format);
    AUTO_FREE char *raw = xvasprintf(format, ap);
    va_end(ap);
    AUTO_FREE char *safe = text_printable(raw);
    (void) puts(safe);
}

void output_foreign(const char *indent, const char *text) {
    bool line_starts = true;
    do {
        AUTO_FREE char *raw = xstrndup(text, strcspn(text, "\t\n"));
        AUTO_FREE char *safe = text_printable(raw);
        text += strlen(raw);
        const bool is_tab = text[0] == '\t' && text[1] != '\0';
        text += *text != '\0';
        (void) printf("%s%s%c", line_starts ? indent : "", safe, is_tab ? '\t' : '\n');
        line_starts = !is_tab;
    } while (*text);
}

ShortText output_time(int64_t time) {
    const time_t seconds = (time_t) (time / SECOND);
    ShortText text = { "-" };
    struct tm local;
    if (time != ABSENT && localtime_r(&seconds, &local))
        (void) strftime(text.text, sizeof text.text, "%Y-%m-%d %H:%M:%S", &local);
    return text;
}

ShortText output_number(int64_t number) {
    ShortText text = { "-" };
    if (number != ABSENT)
        (void) snprintf(text.text, sizeof text.text, "%" PRId64, number);
    return text;
}
