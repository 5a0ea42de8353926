#include "round/schema.h"

#include "base/target-name.h"
#include "base/text.h"
#include "base/url.h"
#include "round/ref.h"

enum {
    TEXT_SIZE_MAX = 4096
};

static bool is_count(const json_t *value) {
    return json_is_integer(value) && json_integer_value(value) >= 0;
}

static bool is_positive(const json_t *value) {
    return json_integer_value(value) > 0;
}

static bool is_duration(const json_t *value) {
    return is_positive(value) && json_integer_value(value) <= ROUND_SECONDS_MAX;
}

static bool is_switch(const json_t *value) {
    return json_is_boolean(value);
}

static bool is_list(const json_t *value) {
    return json_is_array(value);
}

static bool is_object(const json_t *value) {
    return json_is_object(value);
}

static bool is_text(const json_t *value) {
    return json_string_length(value) > 0 && json_string_length(value) <= TEXT_SIZE_MAX;
}

static bool is_name(const json_t *value) {
    return is_text(value) && target_name_is_valid(json_string_value(value));
}

static bool is_ref(const json_t *value) {
    return is_text(value) && json_string_length(value) <= ROUND_REF_MAX;
}

static bool is_url(const json_t *value) {
    return is_text(value) && url_after_scheme(json_string_value(value));
}

static bool is_commit(const json_t *value) {
    return is_text(value) && commit_is_valid(json_string_value(value));
}

static bool is_time(const json_t *value) {
    int64_t time = ABSENT;
    return is_text(value) && time_parse(json_string_value(value), &time) == (int) json_string_length(value) &&
           time >= 0;
}

static bool is_base64(const json_t *value) {
    const char *text = json_string_value(value);
    if (!text)
        return false;
    const size_t digits = strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/");
    const size_t padding = strspn(text + digits, "=");
    return text[digits + padding] == '\0' && padding <= 2 && (digits + padding) % 4 == 0;
}

static bool is_command(const json_t *value) {
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!json_is_string(json_array_get(value, i)))
            return false;
    return is_text(json_array_get(value, 0));
}

static bool is_variant(const json_t *value) {
    return is_text(value) && variant_name_is_valid(json_string_value(value));
}

static bool is_variants(const json_t *value) {
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!is_variant(json_array_get(value, i)))
            return false;
    return json_is_array(value);
}

const FieldType field_count = { is_count, "a whole number from 0" };
const FieldType field_positive = { is_positive, "a whole number from 1" };
const FieldType field_duration = { is_duration, "a number of seconds from 1 to a year" };
static const FieldType field_switch = { is_switch, "true or false" };
const FieldType field_name = { is_name, TARGET_NAME_FORM };
const FieldType field_text = { is_text, "a text of 1 to 4096 bytes" };
const FieldType field_time = { is_time, "a time like 2026-12-25T08:15:00Z" };
const FieldType field_url = { is_url, "an address that starts with https:// or http://" };
const FieldType field_list = { is_list, "a list" };
static const FieldType field_object = { is_object, "an object" };
static const FieldType field_ref = { is_ref, "a text of 1 to 256 bytes" };
static const FieldType field_commit = { is_commit, "40 of 0-9 a-f" };
static const FieldType field_base64 = { is_base64, "base64, padded and on one line" };
static const FieldType field_command = { is_command, "a list of a program and its arguments" };
static const FieldType field_variant = { is_variant, VARIANT_NAME_FORM };
static const FieldType field_variants = { is_variants, "a list of variants' names" };

const Field round_identity[] = {
    { "id", &field_positive, true },
    { "project", &field_name, true },
    { "repository", &field_text, true },
    { "ref", &field_ref, true },
    { "commit", &field_commit, true },
    { "committed_at", &field_time, true },
    { 0 },
};

static const Field result_fields[] = {
    { "target", &field_name, true },
    { "engine", &field_name, true },
    { "variant", &field_variant, false },
    { "variants", &field_variants, false },
    { "failed_variants", &field_variants, false },
    { "started_at", &field_time, true },
    { "run_seconds", &field_count, false },
    { "executions", &field_count, false },
    { "coverage_edges", &field_count, false },
    { "total_edges", &field_count, false },
    { "corpus_inputs", &field_count, false },
    { "new_inputs", &field_count, false },
    { "crashes", &field_count, false },
    { "timeouts", &field_count, false },
    { "crash_sample", &field_object, false },
    { "timeout_sample", &field_object, false },
    { "replay_command", &field_command, true },
    { "corpus_version", &field_positive, false },
    { "corpus_published", &field_switch, false },
    { 0 },
};

static const Field sample_fields[] = {
    { "input_base64", &field_base64, true },
    { "minimised", &field_switch, true },
    { "title", &field_text, false },
    { "variant", &field_variant, false },
    { "replay_command", &field_command, false },
    { 0 },
};

int fields_check(const json_t *object, const Field *fields, Error *error) {
    if (!json_is_object(object))
        return error_set(error, -EINVAL, "it must be an object with the key '%s'", fields->key);
    for (const Field *field = fields; field->key; field++) {
        const json_t *value = json_object_get(object, field->key);
        const bool given = value && !json_is_null(value);
        if (given ? !field->type->accepts(value) : field->required)
            return error_set(error, -EINVAL, "'%s' is %s; it must be %s", field->key,
                             given ? "malformed" : "missing", field->type->form);
    }
    return 0;
}

int schema_check_version(const json_t *document, Error *error) {
    static const Field fields[] = { { "schema_version", &field_positive, true }, { 0 } };
    const int r = fields_check(document, fields, error);
    if (r == 0 && json_get_count(document, "schema_version") != ROUND_SCHEMA_VERSION)
        return error_set(error, -EINVAL, "its schema_version is not %d; use a newer fuzzpipe",
                         ROUND_SCHEMA_VERSION);
    return r;
}

json_t *identity_copy(const json_t *from) {
    json_t *object = must_have(json_object());
    for (const Field *field = round_identity; field->key; field++)
        (void) json_object_set(object, field->key, json_object_get(from, field->key));
    return object;
}

void json_put_count_or_null(json_t *object, const char *key, int64_t count) {
    (void) json_object_set_new(object, key, count < 0 ? json_null() : json_integer(count));
}

static int check_sample(const json_t *result, const char *key, const char *count_key, Error *error) {
    const json_t *sample = json_object_get(result, key);
    if (!json_is_object(sample))
        return 0;
    if (fields_check(sample, sample_fields, error) < 0)
        return error_set(error, -EINVAL, "%s: %s", key, error->message);
    if (json_get_count(result, count_key) == 0)
        return error_set(error, -EINVAL, "it has a %s, though '%s' is 0", key, count_key);
    return 0;
}

int result_check(const json_t *result, Error *error) {
    const int64_t total = json_get_count(result, "total_edges");
    const int r = fields_check(result, result_fields, error);
    if (r < 0)
        return r;
    if (total != ABSENT && json_get_count(result, "coverage_edges") > total)
        return error_set(error, -EINVAL, "its coverage_edges are more than its total_edges");
    return check_sample(result, "crash_sample", "crashes", error)
               ?: check_sample(result, "timeout_sample", "timeouts", error);
}

int targets_check(const json_t *object, const char *key, int (*check)(const json_t *, Error *),
                  Error *error) {
    const json_t *list = json_object_get(object, key);
    AUTO_JSON json_t *seen = json_object();

    if (json_array_size(list) == 0 || json_array_size(list) > ROUND_TARGETS_MAX)
        return error_set(error, -EINVAL, "'%s' must be a list of 1 to %d targets", key, ROUND_TARGETS_MAX);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        if (check(item, error) < 0)
            return error_set(error, -EINVAL, "%s[%zu]: %s", key, i, error->message);
        const char *target = json_get_text(item, "target");
        if (json_object_get(seen, target))
            return error_set(error, -EINVAL, "'%s' has the target %s twice; keep one", key, target);
        (void) json_object_set_new(seen, target, json_true());
    }
    return 0;
}
