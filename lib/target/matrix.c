#include "target/matrix.h"

#include <inttypes.h>

#include "base/input.h"
#include "base/target-name.h"
#include "base/text.h"
#include "event/json.h"

enum {
    ENTRIES_MAX = 4096
};

void matrix_done(Matrix *matrix) {
    for (size_t i = 0; i < matrix->count; i++)
        free(matrix->items[i].target);
    free(matrix->items);
    *matrix = (Matrix){ 0 };
}

static int read_number(const json_t *object, const char *key, int64_t *ret_value, Error *error) {
    *ret_value = json_get_count(object, key);
    if (*ret_value < 1 || *ret_value > UINT32_MAX)
        return error_set(error, -EINVAL, "\"%s\" must be a whole number from 1 to %" PRIu32, key, UINT32_MAX);
    return 0;
}

static int add_entry(Matrix *matrix, const json_t *object, Error *error) {
    const char *name = json_get_text(object, "target");
    if (!name)
        return error_set(error, -EINVAL, "it has no \"target\"");
    if (!target_name_is_valid(name))
        return error_set(error, -EINVAL, "a target cannot be called '%s'; use " TARGET_NAME_FORM, name);
    for (size_t i = 0; i < matrix->count; i++)
        if (streq(matrix->items[i].target, name))
            return error_set(error, -EINVAL, "'%s' is listed twice; keep one", name);

    MatrixEntry *entry = &matrix->items[matrix->count++];
    *entry = (MatrixEntry){ .target = xstrdup(name), .corpus_version = ABSENT };
    const int r = read_number(object, "max_input_len", &entry->max_input_len, error);
    if (r < 0 || !json_object_get(object, "corpus_version"))
        return r;
    return read_number(object, "corpus_version", &entry->corpus_version, error);
}

int matrix_parse(const char *text, const char *path, Matrix *ret_matrix, Error *error) {
    CLEANUP(matrix_done) Matrix matrix = { 0 };
    json_error_t broken;

    AUTO_JSON json_t *root = json_loads(text, JSON_REJECT_DUPLICATES, &broken);
    if (!root)
        return error_set(error, -EINVAL, "%s:%d: broken JSON: %s", path, broken.line, broken.text);
    const json_t *entries = json_object_get(root, "include");
    const size_t count = json_array_size(entries);
    if (count == 0 || count > ENTRIES_MAX)
        return error_set(error, -EINVAL, "%s: \"include\" must be a list of 1 to %d targets", path,
                         ENTRIES_MAX);

    matrix.items = xcalloc(count, sizeof *matrix.items);
    for (size_t i = 0; i < count; i++)
        if (add_entry(&matrix, json_array_get(entries, i), error) < 0)
            return error_set(error, -EINVAL, "%s: entry %zu: %s", path, i + 1, error->message);
    *ret_matrix = matrix;
    matrix = (Matrix){ 0 };
    return 0;
}

int matrix_read(const char *path, Matrix *ret_matrix, Error *error) {
    AUTO_FREE char *text = NULL;
    return input_read(path, &text, error) ?: matrix_parse(text, path, ret_matrix, error);
}
