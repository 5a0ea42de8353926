/* From a column to a field, and from a field to JSON. */
#include "base/text.h"
#include "db/query.h"

/* An unknown name, such as one that a later version has stored, reads as the enum's first value. */
static int enum_from_name(const char *const *names, const char *name) {
    for (int i = 0; name && names[i]; i++)
        if (streq(names[i], name))
            return i;
    return 0;
}

void row_read(const Column *column, sqlite3_stmt *statement, int index, void *row) {
    const bool is_null = sqlite3_column_type(statement, index) == SQLITE_NULL;
    void *field = (char *) row + column->offset;

    switch (column->type) {
    case COLUMN_INTEGER:
    case COLUMN_TIME:
    case COLUMN_SPAN:
    case COLUMN_MILLI:
        *(int64_t *) field = is_null ? ABSENT : sqlite3_column_int64(statement, index);
        break;
    case COLUMN_REAL:
        *(double *) field = is_null ? ABSENT : sqlite3_column_double(statement, index);
        break;
    case COLUMN_BOOL:
        *(bool *) field = sqlite3_column_int(statement, index) != 0;
        break;
    case COLUMN_ENUM:
        *(int *) field = enum_from_name(column->names, (const char *) sqlite3_column_text(statement, index));
        break;
    case COLUMN_TEXT:
    case COLUMN_JSON:
        str_replace(field, xstrdup((const char *) sqlite3_column_text(statement, index)));
        break;
    }
}

static void put_scaled(json_t *object, const char *key, int64_t value, int64_t unit) {
    if (value % unit == 0)
        json_put_count(object, key, value / unit);
    else if (value > 0)
        (void) json_object_set_new(object, key, json_real((double) value / (double) unit));
}

static void put_field(json_t *object, const Column *column, const void *field) {
    const char *key = column->key;

    switch (column->type) {
    case COLUMN_INTEGER:
        json_put_count(object, key, *(const int64_t *) field);
        break;
    case COLUMN_TIME:
        json_put_time(object, key, *(const int64_t *) field);
        break;
    case COLUMN_SPAN:
        put_scaled(object, key, *(const int64_t *) field, SECOND);
        break;
    case COLUMN_MILLI:
        put_scaled(object, key, *(const int64_t *) field, 1000);
        break;
    case COLUMN_REAL:
        if (*(const double *) field >= 0)
            (void) json_object_set_new(object, key, json_real(*(const double *) field));
        break;
    case COLUMN_BOOL:
        (void) json_object_set_new(object, key, json_boolean(*(const bool *) field));
        break;
    case COLUMN_ENUM:
        if (column->names[*(const int *) field][0] != '\0')
            json_put_text(object, key, column->names[*(const int *) field]);
        break;
    case COLUMN_TEXT:
        json_put_text(object, key, *(char *const *) field);
        break;
    case COLUMN_JSON:
        if (*(char *const *) field)
            (void) json_object_set_new(object, key, json_loads(*(char *const *) field, 0, NULL));
        break;
    }
}

json_t *row_to_json(const RowType *type, const void *row) {
    json_t *object = must_have(json_object());
    for (const Column *column = type->columns; column->name; column++) {
        if (!column->key)
            continue;
        (void) json_object_set_new(object, column->key, json_null());
        put_field(object, column, (const char *) row + column->offset);
    }
    return object;
}

void row_done(const RowType *type, void *row) {
    for (const Column *column = type->columns; column->name; column++)
        if (column->type == COLUMN_TEXT || column->type == COLUMN_JSON)
            freep((char *) row + column->offset);
    memset(row, 0, type->size);
}

void rows_done(const RowType *type, void *items, size_t count) {
    for (size_t i = 0; i < count; i++)
        row_done(type, (char *) items + i * type->size);
    free(items);
}
