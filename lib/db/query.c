#include "db/query.h"

#include "base/text.h"
#include "db/damage.h"

struct Statement {
    Statement *next;
    const char *sql;
    sqlite3_stmt *handle;
    int width;
    const Column *fields[]; /* for each column of the result, its field in the row, or NULL */
};

int db_check(Db *db, int code) {
    const char *what = sqlite3_errmsg(db->handle);
    const int cause = sqlite3_system_errno(db->handle);

    switch (code & 0xff) {
    case SQLITE_OK:
    case SQLITE_ROW:
    case SQLITE_DONE:
        return 0;
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
    case SQLITE_PROTOCOL:
        return error_set(&db->error, -EBUSY, "%s: another program keeps it locked", db->path);
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
        return damage_note(db, what);
    case SQLITE_CANTOPEN:
    case SQLITE_READONLY:
    case SQLITE_PERM:
        if (cause != ENOSPC)
            return error_set(&db->error, -EACCES,
                             "%s: %s; join the group that owns it, or set state: to a directory of your own",
                             db->path, what);
        break;
    case SQLITE_FULL:
        break;
    case SQLITE_IOERR:
        if (cause != ENOSPC)
            return error_set(&db->error, -EIO, "%s: %s", db->path, what);
        break;
    case SQLITE_NOMEM:
    case SQLITE_SCHEMA:
        return error_set(&db->error, -EIO, "%s: %s", db->path, what);
    default:
        return error_set(
            &db->error, DB_REJECTED,
            "%s rejects a statement: %s; undo any change made to it by hand, or report a bug in fuzzpipe",
            db->path, what);
    }
    return error_set(&db->error, -ENOSPC, "%s: the disk is full; free some space", db->path);
}

int db_execute(Db *db, const char *sql) {
    return db_check(db, sqlite3_exec(db->handle, sql, NULL, NULL, NULL));
}

static const Column *column_find(const RowType *type, const char *name) {
    for (const Column *column = type->columns; column->name; column++)
        if (streq(column->name, name))
            return column;
    return NULL;
}

static int statement_get(Db *db, const char *sql, const RowType *type, Statement **ret_statement) {
    Statement *statement = db->statements;
    while (statement && statement->sql != sql)
        statement = statement->next;

    if (!statement) {
        sqlite3_stmt *handle;
        const int r =
            db_check(db, sqlite3_prepare_v3(db->handle, sql, -1, SQLITE_PREPARE_PERSISTENT, &handle, NULL));
        if (r < 0)
            return r;
        const int count = type ? sqlite3_column_count(handle) : 0;
        statement = xcalloc(1, sizeof *statement + (size_t) count * sizeof(const Column *));
        *statement = (Statement){ .next = db->statements, .sql = sql, .handle = handle, .width = count };
        for (int i = 0; i < count; i++)
            statement->fields[i] = column_find(type, sqlite3_column_name(handle, i));
        db->statements = statement;
    }
    *ret_statement = statement;
    return 0;
}

void db_forget_statements(Db *db) {
    while (db->statements) {
        AUTO_FREE Statement *statement = db->statements;
        db->statements = statement->next;
        (void) sqlite3_finalize(statement->handle);
    }
}

static int bind_value(sqlite3_stmt *handle, int index, const Value *value) {
    if (value->type == SQLITE_INTEGER && (value->is_signed || value->integer != ABSENT))
        return sqlite3_bind_int64(handle, index, value->integer);
    if (value->type == SQLITE_FLOAT && value->real >= 0)
        return sqlite3_bind_double(handle, index, value->real);
    return sqlite3_bind_text(handle, index, value->text, -1, SQLITE_STATIC);
}

static void statement_resetp(Statement **statement) {
    if (*statement) {
        (void) sqlite3_reset((*statement)->handle);
        (void) sqlite3_clear_bindings((*statement)->handle);
    }
}

/* Returns 1 with a row to read, or 0 at the end. */
static int statement_step(Db *db, const Statement *statement) {
    const int code = sqlite3_step(statement->handle);
    return code == SQLITE_ROW ? 1 : db_check(db, code);
}

static int statement_start(Db *db, const char *sql, const RowType *type, const Value *values,
                           Statement **ret_statement) {
    int r = statement_get(db, sql, type, ret_statement);
    for (int i = 0; r == 0 && values[i].type; i++)
        r = db_check(db, bind_value((*ret_statement)->handle, i + 1, &values[i]));
    return r < 0 ? r : statement_step(db, *ret_statement);
}

/* If two columns have the same name, the later one wins. */
static void statement_read(const Statement *statement, void *row) {
    for (int i = 0; i < statement->width; i++)
        if (statement->fields[i])
            row_read(statement->fields[i], statement->handle, i, row);
}

int db_run_values(Db *db, const char *sql, const Value *values) {
    CLEANUP(statement_resetp) Statement *statement = NULL;
    const int r = statement_start(db, sql, NULL, values, &statement);
    return MIN(r, 0);
}

bool db_changed(const Db *db) {
    return sqlite3_changes(db->handle) > 0;
}

int db_integer_values(Db *db, int64_t *ret_value, const char *sql, const Value *values) {
    CLEANUP(statement_resetp) Statement *statement = NULL;
    const int r = statement_start(db, sql, NULL, values, &statement);
    if (r < 0)
        return r;
    const bool found = r > 0 && sqlite3_column_type(statement->handle, 0) != SQLITE_NULL;
    *ret_value = found ? sqlite3_column_int64(statement->handle, 0) : ABSENT;
    return 0;
}

int db_row_values(Db *db, const RowType *type, void *row, const char *sql, const Value *values) {
    CLEANUP(statement_resetp) Statement *statement = NULL;
    const int r = statement_start(db, sql, type, values, &statement);
    if (r <= 0)
        return r < 0 ? r : error_set(&db->error, -ENOENT, "%s holds no such row", db->path);
    row_done(type, row);
    statement_read(statement, row);
    return 0;
}

int db_rows_values(Db *db, const RowType *type, void *items, size_t *count, const char *sql,
                   const Value *values) {
    CLEANUP(statement_resetp) Statement *statement = NULL;
    char *rows;
    memcpy(&rows, items, sizeof rows);

    int r = statement_start(db, sql, type, values, &statement);
    for (size_t capacity = *count; r > 0; r = statement_step(db, statement)) {
        if (*count == capacity) {
            capacity = 2 * capacity + 8;
            rows = xreallocarray(rows, capacity, type->size);
        }
        statement_read(statement, memset(rows + (*count)++ * type->size, 0, type->size));
    }
    memcpy(items, &rows, sizeof rows);
    return r;
}
