#include "event/json.h"

#include <resolv.h> /* b64_ntop, b64_pton */

#include "base/text.h"

static json_t *text_to_json(const char *text, size_t size) {
    AUTO_FREE char *repaired = utf8_repair(text, size);
    return json_string_nocheck(repaired);
}

void json_put_text(json_t *object, const char *key, const char *text) {
    if (text)
        (void) json_object_set_new(object, key, text_to_json(text, strlen(text)));
}

void json_put_count(json_t *object, const char *key, int64_t count) {
    if (count >= 0)
        (void) json_object_set_new(object, key, json_integer(count));
}

void json_put_time(json_t *object, const char *key, int64_t time) {
    if (time >= 0)
        json_put_text(object, key, time_format(time).text);
}

void json_put_strv(json_t *object, const char *key, const Strv *strv) {
    json_t *array = json_array();
    STRV_FOREACH (item, strv)
        (void) json_array_append_new(array, text_to_json(item, strlen(item)));
    (void) json_object_set_new(object, key, array);
}

void json_put_env(json_t *object, const char *key, const Strv *env) {
    json_t *variables = json_object();
    STRV_FOREACH (assignment, env) {
        const size_t size = strcspn(assignment, "=");
        AUTO_FREE char *name = utf8_repair(assignment, size);
        json_put_text(variables, name, assignment + size + (assignment[size] == '='));
    }
    (void) json_object_set_new(object, key, variables);
}

void json_put_path(json_t *object, const char *path) {
    const size_t size = strlen(path);
    json_put_text(object, "path", path);
    if (utf8_is_valid(path, size))
        return;

    const size_t room = size / 3 * 4 + 5;
    AUTO_FREE char *encoded = xcalloc(room, 1);
    (void) b64_ntop((const unsigned char *) path, size, encoded, room);
    json_put_text(object, "path_base64", encoded);
}

const char *json_get_text(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

int64_t json_get_count(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_integer(value) && json_integer_value(value) >= 0 ? json_integer_value(value) : ABSENT;
}

int64_t json_get_time(const json_t *object, const char *key) {
    const char *text = json_get_text(object, key);
    int64_t time = ABSENT;
    const int size = text ? time_parse(text, &time) : -1;
    return size > 0 && text[size] == '\0' && time >= 0 ? time : ABSENT;
}

char *json_get_path(const json_t *object) {
    const char *encoded = json_get_text(object, "path_base64");
    if (!encoded)
        return xstrdup(json_get_text(object, "path"));

    const size_t room = strlen(encoded);
    AUTO_FREE char *path = xcalloc(room + 1, 1);
    const int size = b64_pton(encoded, (unsigned char *) path, room);
    return size > 0 && strlen(path) == (size_t) size ? TAKE(path) : NULL;
}

char *json_format(const json_t *value) {
    return must_have(
        json_dumps(value, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15)));
}

void json_print(const json_t *value, FILE *out) {
    AUTO_FREE char *line = json_format(value);
    (void) fprintf(out, "%s\n", line);
}

char *json_format_strv(const Strv *strv) {
    AUTO_JSON json_t *object = must_have(json_object());
    json_put_strv(object, "array", strv);
    return json_format(json_object_get(object, "array"));
}

void json_parse_strv(const char *text, Strv *strv) {
    AUTO_JSON json_t *array = text ? json_loads(text, 0, NULL) : NULL;
    for (size_t i = 0; i < json_array_size(array); i++)
        strv_add(strv, json_string_value(json_array_get(array, i)) ?: "");
}

json_t *json_load_lines(const char *text) {
    json_t *array = must_have(json_array());
    while (*text != '\0') {
        const size_t size = strcspn(text, "\n");
        AUTO_JSON json_t *object = json_loadb(text, size, 0, NULL);
        if (json_is_object(object))
            (void) json_array_append(array, object);
        text += size + (text[size] == '\n');
    }
    return array;
}
