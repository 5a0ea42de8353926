#include "base/quantity.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/alloc.h"

typedef struct Unit {
    const char *name;
    int64_t scale;
} Unit;

int parse_integer(const char *text, int64_t min, int64_t max, int64_t *ret_value) {
    char *end;
    if (!isdigit((unsigned char) text[text[0] == '-']))
        return -EINVAL;
    errno = 0;
    const int64_t value = strtoll(text, &end, 10);
    if (*end != '\0')
        return -EINVAL;
    if (errno != 0 || value < min || value > max)
        return -ERANGE;
    *ret_value = value;
    return 0;
}

int parse_boolean(const char *text, bool *ret_value) {
    static const char *const words[] = { "false", "true", "no", "yes", "off", "on", "0", "1" };
    for (size_t i = 0; i < ARRAY_SIZE(words); i++)
        if (strcasecmp(text, words[i]) == 0) {
            *ret_value = i % 2 == 1;
            return 0;
        }
    return -EINVAL;
}

/* Reads a decimal number and one of units, a table that ends with the unit of a bare number. */
static int parse_term(const char **at, const Unit *units, int64_t *ret_value) {
    const char *s = *at;
    long double digits = 0, divisor = 1;

    if (!isdigit((unsigned char) s[s[0] == '.']))
        return -EINVAL;
    for (; isdigit((unsigned char) *s); s++)
        digits = digits * 10 + (*s - '0');
    if (*s == '.')
        for (s++; isdigit((unsigned char) *s); s++) {
            digits = digits * 10 + (*s - '0');
            divisor *= 10;
        }
    while (*s == ' ')
        s++;

    size_t size = 0;
    while (isalpha((unsigned char) s[size]))
        size++;
    while (strncasecmp(units->name, s, size) != 0 || units->name[size] != '\0')
        if ((units++)->name[0] == '\0')
            return -EINVAL;
    if (size == 0 && *s != '\0')
        return -EINVAL;

    /* The limit is a quarter of int64_t's range, so that callers can add a few such values to a time without
     * overflow. */
    const long double value = digits * (long double) units->scale / divisor;
    if (!(value < (long double) (INT64_C(1) << 61)))
        return -ERANGE;
    *ret_value = (int64_t) value;
    *at = s + size;
    return 0;
}

static int parse_single(const char *text, const Unit *units, int64_t *ret_value) {
    int64_t value;
    const int r = parse_term(&text, units, &value);
    if (r < 0)
        return r;
    if (*text != '\0')
        return -EINVAL;
    *ret_value = value;
    return 0;
}

int parse_duration(const char *text, int64_t *ret_usec) {
    static const Unit units[] = { { "ms", MSEC }, { "s", SECOND }, { "m", MINUTE },  { "min", MINUTE },
                                  { "h", HOUR },  { "d", DAY },    { "w", 7 * DAY }, { "", SECOND } };
    int64_t total = 0;
    for (bool first = true; first || *text != '\0'; first = false) {
        int64_t term;
        const int r = parse_term(&text, units, &term);
        if (r < 0)
            return r;
        /* Refuse 1h30, where 30 could be minutes or seconds. */
        if (!first && !isalpha((unsigned char) text[-1]))
            return -EINVAL;
        total += term;
        if (total > DAY * 365 * 100)
            return -ERANGE;
        while (*text == ' ')
            text++;
    }
    *ret_usec = total;
    return 0;
}

int parse_size(const char *text, int64_t *ret_bytes) {
    static const Unit units[] = {
        { "K", KIB },         { "KB", KIB },         { "KiB", KIB }, { "M", MIB },   { "MB", MIB },
        { "MiB", MIB },       { "G", GIB },          { "GB", GIB },  { "GiB", GIB }, { "T", 1024 * GIB },
        { "TB", 1024 * GIB }, { "TiB", 1024 * GIB }, { "B", 1 },     { "", 1 },
    };
    return parse_single(text, units, ret_bytes);
}

int parse_cpus(const char *text, int64_t *ret_millicores) {
    static const Unit units[] = { { "", 1000 } };
    return parse_single(text, units, ret_millicores);
}

static ShortText format_scaled(int64_t value, double step, const char *plain, const char *prefixes) {
    ShortText out = { "-" };
    double scaled = (double) value;
    size_t steps = 0;

    for (; scaled >= step - 0.05 && prefixes[steps] != '\0'; steps++)
        scaled /= step;
    if (steps > 0)
        (void) snprintf(out.text, sizeof out.text, "%.1f%c", scaled, prefixes[steps - 1]);
    else if (value >= 0)
        (void) snprintf(out.text, sizeof out.text, "%" PRId64 "%s", value, plain);
    return out;
}

ShortText format_count(int64_t count) {
    return format_scaled(count, 1000, "", "kMGTPE");
}

ShortText format_size(int64_t bytes) {
    return format_scaled(bytes, 1024, "B", "KMGTPE");
}

ShortText format_duration(int64_t usec) {
    static const Unit units[] = { { "d", DAY }, { "h", HOUR }, { "m", MINUTE }, { "s", SECOND } };
    ShortText out = { "-" };
    if (usec < 0)
        return out;

    size_t i = 0;
    while (i + 1 < ARRAY_SIZE(units) && usec < units[i].scale)
        i++;
    const int size =
        snprintf(out.text, sizeof out.text, "%" PRId64 "%s", usec / units[i].scale, units[i].name);
    const int64_t rest = i + 1 < ARRAY_SIZE(units) ? usec % units[i].scale / units[i + 1].scale : 0;
    if (rest > 0)
        (void) snprintf(out.text + size, sizeof out.text - (size_t) size, "%" PRId64 "%s", rest,
                        units[i + 1].name);
    return out;
}

ShortText format_span(int64_t usec) {
    ShortText out = format_duration(usec);
    if (usec >= 0 && usec < SECOND)
        (void) snprintf(out.text, sizeof out.text, "%" PRId64 "ms", usec / MSEC);
    return out;
}

ShortText format_revision(const char *revision) {
    ShortText text = { "-" };
    if (revision)
        (void) snprintf(text.text, sizeof text.text, "%.12s%.20s", revision, strchrnul(revision, '-'));
    return text;
}
