/* The two old files are read through connections of their own, since in one connection SQLite refuses every
 * write of a transaction that has met damage. */
#include "db/salvage.h"

#include "base/text.h"
#include "db/mend.h"
#include "db/query.h"

enum {
    /* More rows than lie below any page but a table's first. */
    MISSES_MAX = 200000
};

DEFINE_CLEANUP(sqlite3 *, sqlite3_close)
DEFINE_CLEANUP(sqlite3_stmt *, sqlite3_finalize)

typedef struct Table {
    char *name;
    char *columns;    /* separated by commas */
    char *parameters; /* a question mark for each */
    char *backwards;  /* the ORDER BY that reverses a table WITHOUT ROWID; otherwise NULL */
} Table;

typedef LIST_OF(Table) TableList;

static const Column table_columns[] = {
    PRIVATE(Table, name, TEXT),
    PRIVATE(Table, columns, TEXT),
    PRIVATE(Table, parameters, TEXT),
    PRIVATE(Table, backwards, TEXT),
    { 0 },
};

static const RowType table_type = { sizeof(Table), table_columns };

static DEFINE_LIST_DONE(table, TableList, &table_type)

    /* The copying of one table from one file. */
    typedef struct Copy {
    Db *db;
    sqlite3 *from;
    const Table *table;
    sqlite3_stmt *insert;
    int64_t count;
    bool has_lost;
} Copy;

void salvage_done(Salvage *salvage) {
    strv_done(&salvage->damaged_tables);
}

static int list_tables(Db *db, TableList *tables) {
    return db_rows(
        db, &table_type, tables,
        "SELECT t.name,"
        " (SELECT group_concat(name) FROM pragma_table_info(t.name)) AS columns,"
        " (SELECT group_concat('?') FROM pragma_table_info(t.name)) AS parameters,"
        " (SELECT group_concat(name || ' DESC') FROM"
        "  (SELECT name FROM pragma_table_info(t.name) WHERE pk AND t.wr ORDER BY pk)) AS backwards"
        " FROM pragma_table_list AS t WHERE schema = 'main' AND t.name NOT LIKE 'sqlite%'"
        " ORDER BY t.name");
}

/* NULL for a file that is missing. writable_schema has SQLite read on in one that is cut short. */
static sqlite3 *open_old(const char *path) {
    CLEANUP(sqlite3_closep) sqlite3 *handle = NULL;
    if (sqlite3_open_v2(path, &handle, SQLITE_OPEN_READONLY, NULL) != SQLITE_OK)
        return NULL;
    (void) sqlite3_exec(handle, "PRAGMA writable_schema = ON; PRAGMA cell_size_check = ON", NULL, NULL, NULL);
    return TAKE(handle);
}

static sqlite3_stmt *prepare(sqlite3 *handle, const char *sql) {
    sqlite3_stmt *statement = NULL;
    if (handle)
        (void) sqlite3_prepare_v2(handle, sql, -1, &statement, NULL);
    return statement;
}

/* Inserts the rows of a query whose last column is the rowid, and leaves the highest in *last.
 * Returns whether damage has ended the query, or a negative errno. */
static int copy_rows(Copy *copy, sqlite3_stmt *select, int64_t *last) {
    const int width = sqlite3_bind_parameter_count(copy->insert);
    int code;

    while ((code = sqlite3_step(select)) == SQLITE_ROW) {
        for (int i = 0; i < width; i++)
            (void) sqlite3_bind_value(copy->insert, i + 1, sqlite3_column_value(select, i));
        (void) sqlite3_step(copy->insert);
        code = sqlite3_reset(copy->insert);
        /* Damage may also leave a row that can be read, but holds nonsense. */
        if (code == SQLITE_CONSTRAINT || code == SQLITE_MISMATCH)
            copy->has_lost = true;
        else if (code != SQLITE_OK)
            return db_check(copy->db, code);
        else
            copy->count += db_changed(copy->db);
        *last = MAX(*last, sqlite3_column_int64(select, width));
    }
    (void) sqlite3_reset(select);
    copy->has_lost |= code != SQLITE_DONE;
    return code != SQLITE_DONE;
}

/* After damage, asks for each following rowid in turn, until one lies on a sound page. */
static int copy_by_rowid(Copy *copy) {
    AUTO_FREE char *sql = xasprintf("SELECT %s, rowid FROM %s NOT INDEXED WHERE rowid > ?1",
                                    copy->table->columns, copy->table->name);
    CLEANUP(sqlite3_finalizep) sqlite3_stmt *select = prepare(copy->from, sql);
    int64_t last = 0;
    int r = 1;

    copy->has_lost |= !select;
    for (int misses = 0; select && r > 0 && misses < MISSES_MAX && last < INT64_MAX - MISSES_MAX; misses++) {
        const int64_t before = last;
        (void) sqlite3_bind_int64(select, 1, last + misses);
        r = copy_rows(copy, select, &last);
        if (last > before)
            misses = 0;
    }
    return MIN(r, 0);
}

/* A table WITHOUT ROWID has no key that could be guessed, so it is read from each end up to the damage. */
static int copy_from_both_ends(Copy *copy) {
    const Table *table = copy->table;
    int r = 1;

    for (int end = 0; end < 2 && r > 0; end++) {
        AUTO_FREE char *sql = xasprintf("SELECT %s, 0 FROM %s NOT INDEXED%s%s", table->columns, table->name,
                                        end ? " ORDER BY " : "", end ? table->backwards : "");
        CLEANUP(sqlite3_finalizep) sqlite3_stmt *select = prepare(copy->from, sql);
        copy->has_lost |= !select;
        r = select ? copy_rows(copy, select, &(int64_t){ 0 }) : 0;
    }
    return MIN(r, 0);
}

/* Adds the rows that db lacks. Returns whether some could not be read, or a negative errno. */
static int copy_table(Db *db, sqlite3 *from, const Table *table, int64_t *count) {
    AUTO_FREE char *sql = xasprintf("INSERT OR IGNORE INTO %s (%s) VALUES (%s)", table->name, table->columns,
                                    table->parameters);
    CLEANUP(sqlite3_finalizep) sqlite3_stmt *insert = prepare(db->handle, sql);
    Copy copy = { .db = db, .from = from, .table = table, .insert = insert };

    if (!insert)
        return db_check(db, sqlite3_errcode(db->handle));
    const int r = table->backwards ? copy_from_both_ends(&copy) : copy_by_rowid(&copy);
    *count += copy.count;
    return r ?: copy.has_lost;
}

/* An id that was lost with its row is not to be given to another. */
static int copy_sequences(Db *db, sqlite3 *from) {
    CLEANUP(sqlite3_finalizep) sqlite3_stmt *select = prepare(from, "SELECT name, seq FROM sqlite_sequence");
    int r = 0;

    while (r == 0 && select && sqlite3_step(select) == SQLITE_ROW) {
        const Value name = TEXT((const char *) sqlite3_column_text(select, 0));
        const Value last = INT(sqlite3_column_int64(select, 1));
        r = db_run(db, "UPDATE sqlite_sequence SET seq = max(seq, ?2) WHERE name = ?1", name, last);
        if (r == 0 && !db_changed(db))
            r = db_run(db, "INSERT INTO sqlite_sequence VALUES (?1, ?2)", name, last);
    }
    return r;
}

static int salvage_table(Db *db, sqlite3 *damaged, sqlite3 *backup, const Table *table, Salvage *salvage) {
    int r = copy_table(db, damaged, table, &salvage->rows_read);
    if (r > 0) {
        strv_add(&salvage->damaged_tables, table->name);
        r = copy_table(db, backup, table, &salvage->rows_restored);
    }
    return MIN(r, 0);
}

/* The triggers on hit fill bug_count, and need the bugs to be right by then. */
static int copy_all(Db *db, sqlite3 *damaged, sqlite3 *backup, Salvage *salvage) {
    CLEANUP(table_list_done) TableList tables = { 0 };

    int r = list_tables(db, &tables) ?: mend_begin(db);
    LIST_FOREACH (table, &tables)
        if (r == 0 && !streq(table->name, "hit") && !streq(table->name, "bug_count"))
            r = salvage_table(db, damaged, backup, table, salvage);
    r = r ?: mend_campaigns(db) ?: mend_references(db);
    LIST_FOREACH (table, &tables)
        if (r == 0 && streq(table->name, "hit"))
            r = salvage_table(db, damaged, backup, table, salvage);
    if (r == 0 && salvage->damaged_tables.count > 0)
        r = mend_drop_orphans(db, &salvage->rows_dropped) ?: mend_counts(db);
    return r ?: copy_sequences(db, damaged) ?: copy_sequences(db, backup);
}

int salvage_run(Db *db, const char *damaged, const char *backup, Salvage *salvage) {
    CLEANUP(sqlite3_closep) sqlite3 *first = open_old(damaged), *second = open_old(backup);

    const int r = db_execute(db, "PRAGMA foreign_keys = OFF; PRAGMA cache_size = -65536");
    return r ?: db_end(db, db_begin(db, TRANSACTION_DURABLE) ?: copy_all(db, first, second, salvage));
}
