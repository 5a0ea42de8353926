#include "overrides.h"

#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "infra.h"

/* A number in a body. Its setting is number * factor / divisor. */
typedef struct Field {
    const char *name;
    size_t offset;
    int64_t min, max, factor, divisor;
    const char *not_zero; /* why 0, bitcoinfuzz-infra's "unlimited", is refused */
} Field;

#define RESERVED "every campaign reserves its share of the budget"
#define SECONDS_MAX (10 * 366 * DAY / SECOND)

static const Field fields[] = {
    { "cpu_quota", offsetof(Settings, millicores), 1000, INT32_MAX, 1, QUOTA_PER_MILLICORE, RESERVED },
    { "memory_mb", offsetof(Settings, memory), 1, INT32_MAX, MIB, 1, RESERVED },
    { "priority", offsetof(Settings, priority), 1, 10, 1, 1, NULL },
    { "max_retries", offsetof(Settings, retries), 0, 20, 1, 1, NULL },
    { "max_duration_seconds", offsetof(Settings, duration), 1, SECONDS_MAX, SECOND, 1,
      "only the configuration may let a campaign run without end" },
    { "slice_seconds", offsetof(Settings, slice), 0, SECONDS_MAX, SECOND, 1, NULL },
};

/* Adds name to keys, and returns its value, or NULL if it is missing or null. */
static const json_t *given(const json_t *body, const char *name, Strv *keys) {
    const json_t *value = json_object_get(body, name);
    strv_add(keys, name);
    return json_is_null(value) ? NULL : value;
}

static int read_field(Exchange *x, const Field *field, const json_t *value, Settings *settings) {
    const double number = json_is_number(value) ? json_number_value(value) : -1;

    if (number == 0 && field->not_zero)
        return refuse(x, MHD_HTTP_UNPROCESSABLE_CONTENT,
                      "%s cannot be 0 for unlimited, since %s; leave it out to get the target's own",
                      field->name, field->not_zero);
    if (number < (double) field->min || number > (double) field->max || number != floor(number))
        return refuse(x, MHD_HTTP_UNPROCESSABLE_CONTENT,
                      "%s must be a whole number from %" PRId64 " to %" PRId64, field->name, field->min,
                      field->max);
    *(int64_t *) ((char *) settings + field->offset) = (int64_t) number * field->factor / field->divisor;
    return 0;
}

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

/* An image's script may expand a value, and a sanitizer's options can name a program. So a value
 * holds nothing with which to spell a path or a second word. */
static int read_variable(Exchange *x, const char *field, const char *name, const json_t *value,
                         Settings *settings) {
    const char *text = json_string_value(value);

    if (!text || strlen(text) > VALUE_BYTES_MAX || text[strspn(text, NAME_CHARACTERS ".,:=+-")] != '\0' ||
        strstr(text, ".."))
        return refuse(
            x, MHD_HTTP_UNPROCESSABLE_CONTENT,
            "%.100s must be a string of up to %d letters, digits and _.,:=+-, with no two dots in a row",
            field, VALUE_BYTES_MAX);
    if (name[0] == '\0' || name[strspn(name, NAME_CHARACTERS)] != '\0')
        return refuse(x, MHD_HTTP_UNPROCESSABLE_CONTENT,
                      "env_overrides has a key that is no variable's name");
    env_set(&settings->env, name, text);
    return 0;
}

int overrides_read(Exchange *x, const json_t *body, Settings *settings, Strv *keys) {
    const json_t *value;
    const char *name;

    for (const Field *field = fields; field < fields + ARRAY_SIZE(fields); field++)
        if ((value = given(body, field->name, keys)) && read_field(x, field, value, settings) < 0)
            return REFUSED;

    if ((value = given(body, "keep_going", keys)) && !json_is_boolean(value))
        return refuse(x, MHD_HTTP_UNPROCESSABLE_CONTENT, "keep_going must be true or false");
    settings->keep_going = value ? json_is_true(value) : ABSENT;

    json_t *variables = (json_t *) given(body, "env_overrides", keys);
    if (variables && !json_is_object(variables))
        return refuse(x, MHD_HTTP_UNPROCESSABLE_CONTENT, "env_overrides must be an object of strings");
    json_object_foreach (variables, name, value) {
        if (read_variable(x, name, name, value, settings) < 0)
            return REFUSED;
    }
    return (value = given(body, "modules", keys)) ? read_variable(x, "modules", MODULES, value, settings) : 0;
}

int overrides_check_variables(Exchange *x, const Settings *settings, const Target *target) {
    STRV_FOREACH (assignment, &settings->env) {
        AUTO_FREE char *name = xstrndup(assignment, strcspn(assignment, "="));
        if (!streq(name, MODULES) && !env_get(&target->settings.env, name))
            return refuse(x, MHD_HTTP_UNPROCESSABLE_CONTENT,
                          "env_overrides cannot set %.100s, which the configuration of %s does not name; "
                          "add it under env: there",
                          name, target->name);
    }
    return 0;
}
