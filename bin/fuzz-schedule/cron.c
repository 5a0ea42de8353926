#include "cron.h"

#include <ctype.h>
#include <strings.h>

#include "base/buffer.h"
#include "base/quantity.h"
#include "base/text.h"

typedef enum FieldId {
    FIELD_MINUTE,
    FIELD_HOUR,
    FIELD_DAY,
    FIELD_MONTH,
    FIELD_WEEKDAY,
    FIELD_COUNT,
} FieldId;

typedef struct Field {
    const char *name;
    int min, max;
    const char *const *words; /* the names of min and upwards, then NULL; or NULL */
} Field;

/* Bit n stands for the value n. */
typedef uint64_t Values;

enum {
    SUNDAY = 0,
    SATURDAY = 6,
    LATE_SUNDAY = 7,
    SHORT_NAME_SIZE = 3,
};

static const char *const month_names[] = { "January",  "February", "March",  "April",     "May",
                                           "June",     "July",     "August", "September", "October",
                                           "November", "December", NULL };
static const char *const weekday_names[] = { "Sunday",   "Monday", "Tuesday",  "Wednesday",
                                             "Thursday", "Friday", "Saturday", NULL };

static const Field fields[FIELD_COUNT] = {
    [FIELD_MINUTE] = { "minute", 0, 59, NULL },
    [FIELD_HOUR] = { "hour", 0, 23, NULL },
    [FIELD_DAY] = { "day of the month", 1, 31, NULL },
    [FIELD_MONTH] = { "month", 1, 12, month_names },
    [FIELD_WEEKDAY] = { "weekday", SUNDAY, LATE_SUNDAY, weekday_names },
};

static const struct {
    const char *name, *text;
} shorthands[] = {
    { "@hourly", "0 * * * *" },   { "@daily", "0 0 * * *" },   { "@midnight", "0 0 * * *" },
    { "@weekly", "0 0 * * 0" },   { "@monthly", "0 0 1 * *" }, { "@yearly", "0 0 1 1 *" },
    { "@annually", "0 0 1 1 *" },
};

static Values values_range(int first, int last, int step) {
    Values values = 0;
    for (int value = first; value <= last; value += step)
        values |= UINT64_C(1) << value;
    return values;
}

static bool values_have(Values values, int value) {
    return values >> value & 1;
}

static Strv words_of(const char *text) {
    AUTO_FREE char *copy = xstrdup(text);
    Strv words = { 0 };
    for (char *rest = copy, *word; (word = strsep(&rest, " \t\n"));)
        if (word[0] != '\0')
            strv_add(&words, word);
    return words;
}

/* An @ before a digit is systemd's count of seconds. */
bool cron_is_meant(const char *text) {
    CLEANUP(strv_done) Strv words = words_of(text);
    return words.count >= FIELD_COUNT ||
           (words.count > 0 && words.items[0][0] == '@' && !isdigit((unsigned char) words.items[0][1]));
}

/* Returns the value, or -EINVAL. */
static int value_parse(const Field *field, const char *text, Error *error) {
    int64_t value;
    if (parse_integer(text, field->min, field->max, &value) == 0)
        return (int) value;
    for (int i = 0; field->words && field->words[i]; i++)
        if (strcasecmp(text, field->words[i]) == 0 ||
            (strlen(text) == SHORT_NAME_SIZE && strncasecmp(text, field->words[i], SHORT_NAME_SIZE) == 0))
            return field->min + i;
    return error_set(error, -EINVAL, "'%s' is no %s; write %d to %d%s%.3s", text, field->name, field->min,
                     field->max, field->words ? ", or a name like " : "",
                     field->words ? field->words[1] : "");
}

/* One item of a list: a star, a value or a range; the first and the last may have a step. */
static int item_parse(const Field *field, char *item, Values *values, Error *error) {
    char *step_text = item, *last_text = strsep(&step_text, "/");
    const char *first_text = strsep(&last_text, "-");
    const bool star = streq(first_text, "*") && !last_text;

    const int first = star ? field->min : value_parse(field, first_text, error);
    if (first < 0)
        return first;
    int last = star ? field->max : first;
    if (last_text)
        last = value_parse(field, last_text, error);
    if (last < 0)
        return last;
    if (field == &fields[FIELD_WEEKDAY] && last == SUNDAY && first != SUNDAY)
        last = LATE_SUNDAY;
    if (last < first)
        return error_set(error, -EINVAL, "%s-%s runs backwards; write %d-%d,%d-%d", first_text, last_text,
                         first, field->max, field->min, last);

    /* Counting starts afresh in each hour, day and so on, so a longer step cannot mean what it says. */
    const int span = field->max - field->min + 1;
    int64_t step = 1;
    if (step_text && parse_integer(step_text, 1, span, &step) < 0)
        return error_set(error, -EINVAL, "'%s' is no step for the %s; write 1 to %d", step_text, field->name,
                         span);
    if (step_text && !star && !last_text)
        return error_set(error, -EINVAL, "a step needs a range; write %d-%d/%s", first, field->max,
                         step_text);

    *values |= values_range(first, last, (int) step);
    return 0;
}

static int field_parse(const Field *field, const char *text, Values *values, Error *error) {
    AUTO_FREE char *copy = xstrdup(text);
    int r = 0;
    for (char *rest = copy; rest && r == 0;)
        r = item_parse(field, strsep(&rest, ","), values, error);
    return r;
}

static bool date_exists(Values days, Values months) {
    static const int longest[] = { 0, 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31 };
    for (int month = 1; month <= 12; month++)
        if (values_have(months, month) && (days & values_range(1, longest[month], 1)))
            return true;
    return false;
}

static Values values_all(FieldId id) {
    return values_range(fields[id].min, id == FIELD_WEEKDAY ? SATURDAY : fields[id].max, 1);
}

static void field_format(Buffer *event, FieldId id, Values values, const char *after) {
    const char *comma = "";
    if (values == values_all(id)) {
        /* Any weekday is written by leaving it out. */
        if (id != FIELD_WEEKDAY)
            buffer_printf(event, "*%s", after);
        return;
    }
    for (int value = fields[id].min; value <= fields[id].max; value++) {
        if (!values_have(values, value))
            continue;
        if (id == FIELD_WEEKDAY)
            buffer_printf(event, "%s%.3s", comma, weekday_names[value]);
        else
            buffer_printf(event, "%s%02d", comma, value);
        comma = ",";
    }
    buffer_puts(event, after);
}

static void event_add(Strv *events, const Values *values, Values days, Values weekdays) {
    Buffer event = { 0 };
    field_format(&event, FIELD_WEEKDAY, weekdays, " ");
    buffer_puts(&event, "*-");
    field_format(&event, FIELD_MONTH, values[FIELD_MONTH], "-");
    field_format(&event, FIELD_DAY, days, " ");
    field_format(&event, FIELD_HOUR, values[FIELD_HOUR], ":");
    field_format(&event, FIELD_MINUTE, values[FIELD_MINUTE], ":00");
    strv_take(events, buffer_take(&event));
}

static int fields_to_calendar(const char *text, Strv *events, Error *error) {
    CLEANUP(strv_done) Strv words = words_of(text);
    Values values[FIELD_COUNT] = { 0 };

    if (words.count != FIELD_COUNT)
        return error_set(error, -EINVAL, "it has %zu fields; write five: minute, hour, day, month, weekday",
                         words.count);
    for (FieldId id = 0; id < FIELD_COUNT; id++) {
        const int r = field_parse(&fields[id], words.items[id], &values[id], error);
        if (r < 0)
            return r;
    }
    const Values days = values[FIELD_DAY];
    const Values weekdays =
        (values[FIELD_WEEKDAY] | values[FIELD_WEEKDAY] >> LATE_SUNDAY) & values_all(FIELD_WEEKDAY);

    /* An event needs both the day and the weekday. For cron either will do, unless one of the two
     * starts with a star; like cron, we look no further than that first character. */
    const bool either = words.items[FIELD_DAY][0] != '*' && words.items[FIELD_WEEKDAY][0] != '*';
    const bool exists = date_exists(days, values[FIELD_MONTH]);
    if (!exists && !either)
        return error_set(error, -EINVAL, "that month has no such day; write an earlier one");
    if (exists)
        event_add(events, values, days, either ? values_all(FIELD_WEEKDAY) : weekdays);
    if (either)
        event_add(events, values, values_all(FIELD_DAY), weekdays);
    return 0;
}

int cron_to_calendar(const char *text, Strv *events, Error *error) {
    CLEANUP(strv_done) Strv words = words_of(text);
    if (words.count == 0 || words.items[0][0] != '@')
        return fields_to_calendar(text, events, error);

    for (size_t i = 0; i < ARRAY_SIZE(shorthands) && words.count == 1; i++)
        if (strcasecmp(words.items[0], shorthands[i].name) == 0)
            return fields_to_calendar(shorthands[i].text, events, error);
    if (strcasecmp(words.items[0], "@reboot") == 0)
        return error_set(error, -EINVAL, "a live campaign goes on after a reboot by itself; start it once");
    return error_set(error, -EINVAL, "write one of @hourly, @daily, @weekly, @monthly and @yearly");
}
