/* Statements, and rows as structures. Only for the files of this folder. */
#pragma once

#include <sqlite3.h>

#include "db/db.h"
#include "state/layout.h"

typedef struct Statement Statement;

struct Db {
    sqlite3 *handle;
    char *state;
    char *path;
    int64_t inode, wal_inode; /* of the files that it has open; 0 for none */
    Statement *statements;    /* prepared once, and found again by the address of their text */
    unsigned depth;
    Transaction synced_for;
    Strv bells; /* to ring once the transaction has committed */
    Error error;
};

/* A parameter. ABSENT and NULL are SQL's NULL, and read back as that. */
typedef struct Value {
    int type;
    int64_t integer;
    double real;
    const char *text;
    bool is_signed; /* the integer is stored even if it equals ABSENT */
} Value;

#define INT(value) ((Value){ .type = SQLITE_INTEGER, .integer = (value) })
#define SIGNED(value) ((Value){ .type = SQLITE_INTEGER, .integer = (value), .is_signed = true })
#define REAL(value) ((Value){ .type = SQLITE_FLOAT, .real = (value) })
#define TEXT(value) ((Value){ .type = SQLITE_TEXT, .text = (value) })
/* For "id < ?", where ABSENT means no limit. */
#define BEFORE(id) INT((id) == ABSENT ? INT64_MAX : (id))
/* SQL that tells whether a column's value is among the words of a parameter, separated by spaces. */
#define IS_LISTED(column, words) "instr(' ' || " words " || ' ', ' ' || " column " || ' ')"
/* SQL for a number that grows with an example's severity. */
#define SEVERITY_RANK "instr('low medium high', severity)"
/* SQL for a text that two attempts share if they ran the same variant, build and number of workers. */
#define ATTEMPT_KIND "build_id || ' ' || ifnull(workers, '') || ' ' || ifnull(variant, '')"
#define VALUES(...) ((const Value[]){ { 0 }, ##__VA_ARGS__, { 0 } } + 1)

/* The type of a field, which also decides how JSON shows it. */
typedef enum ColumnType {
    COLUMN_INTEGER, /* int64_t */
    COLUMN_TIME,    /* int64_t microseconds, shown as RFC 3339 */
    COLUMN_SPAN,    /* int64_t microseconds, shown as seconds */
    COLUMN_MILLI,   /* int64_t thousandths, shown as wholes */
    COLUMN_REAL,    /* double */
    COLUMN_BOOL,    /* bool */
    COLUMN_ENUM,    /* an enum, stored and shown by name */
    COLUMN_TEXT,    /* char *, owned */
    COLUMN_JSON,    /* char *, owned, that holds JSON; shown as that value */
} ColumnType;

typedef struct Column {
    const char *name;
    size_t offset;
    ColumnType type;
    const char *key; /* in JSON, where a missing value is null; NULL keeps the column private */
    const char *const *names;
} Column;

/* clang-format off */
#define PRIVATE(Row, field, type) { #field, offsetof(Row, field), COLUMN_##type, NULL, NULL }
#define PUBLIC(Row, field, type) { #field, offsetof(Row, field), COLUMN_##type, #field, NULL }
#define PUBLIC_AS(Row, field, type, key) { #field, offsetof(Row, field), COLUMN_##type, key, NULL }
#define ENUM(Row, field, key, names) { #field, offsetof(Row, field), COLUMN_ENUM, key, names }
/* clang-format on */

typedef struct RowType {
    size_t size;
    const Column *columns; /* ends with one that has no name */
} RowType;

/* In these, sql must be a literal, since a prepared statement is found again by its address. */

int db_run_values(Db *db, const char *sql, const Value *values);
#define db_run(db, sql, ...) db_run_values(db, sql, VALUES(__VA_ARGS__))

/* Runs any number of statements that take no parameters, and keeps none prepared. sql need be no literal. */
int db_execute(Db *db, const char *sql);

/* Whether the last INSERT, UPDATE or DELETE touched a row. */
bool db_changed(const Db *db);

/* The first column of the first row; ABSENT if that is NULL or there is no row. */
int db_integer_values(Db *db, int64_t *ret_value, const char *sql, const Value *values);
#define db_integer(db, ret_value, sql, ...) db_integer_values(db, ret_value, sql, VALUES(__VA_ARGS__))

/* Replaces *row, which is { 0 } or was read before, with the first row. -ENOENT if there is none. */
int db_row_values(Db *db, const RowType *type, void *row, const char *sql, const Value *values);
#define db_row(db, type, row, sql, ...) db_row_values(db, type, row, sql, VALUES(__VA_ARGS__))

/* Appends every row to a LIST_OF. */
int db_rows_values(Db *db, const RowType *type, void *items, size_t *count, const char *sql,
                   const Value *values);
#define db_rows(db, type, list, sql, ...)                                                                    \
    db_rows_values(db, type, &(list)->items, &(list)->count, sql, VALUES(__VA_ARGS__))

/* Turns the result of one of SQLite's own calls into ours. */
int db_check(Db *db, int code);
void db_forget_statements(Db *db);

/* Within a transaction: has a daemon, or a campaign's launcher, woken after the commit. */
void db_ring(Db *db, const char *bell);
void db_ring_campaign(Db *db, int64_t id);

/* Checks the version and migrates. For a reader, -ENODATA if there are no tables yet, and -ESTALE if
 * they have an older format. */
int schema_prepare(Db *db, DbAccess access);

void row_read(const Column *column, sqlite3_stmt *statement, int index, void *row);
json_t *row_to_json(const RowType *type, const void *row);
void row_done(const RowType *type, void *row);
void rows_done(const RowType *type, void *items, size_t count);

/* Defines name_list_done() for the LIST_OF of a RowType. */
#define DEFINE_LIST_DONE(name, List, type)                                                                   \
    void name##_list_done(__typeof__(List) *list) {                                                          \
        rows_done(type, list->items, list->count);                                                           \
        *list = (List){ 0 };                                                                                 \
    }
