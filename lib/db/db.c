/* Connections and transactions. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/bell.h"
#include "base/file.h"
#include "base/path.h"
#include "db/backup.h"
#include "db/query.h"
#include "state/layout.h"

enum {
    BUSY_TIMEOUT_MSEC = 30000
};

/* Nothing of a database that was removed may pass to the new one, and its copy must not be written over. The
 * lock keeps us from taking another creator's files for such remains. */
static int start_afresh(const Db *db) {
    AUTO_CLOSE int state = open(db->state, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (state < 0 || flock(state, LOCK_EX) < 0)
        return negative_errno();
    if (access(db->path, F_OK) == 0)
        return 0;
    (void) unlinkat(state, DATABASE_FILE "-wal", 0);
    (void) unlinkat(state, DATABASE_FILE "-shm", 0);
    (void) unlinkat(state, DATABASE_DAMAGED, 0);
    (void) renameat2(state, DATABASE_BACKUP, state, DATABASE_LOST, RENAME_NOREPLACE);
    /* mknod() and not open(): closing the file would drop the locks of a connection in this process. */
    return mknod(db->path, S_IFREG | 0660, 0) < 0 && errno != EEXIST ? negative_errno() : 0;
}

/* SQLite would make the file 0644, which shuts out the group. Its -wal and -shm copy this mode. */
static int file_create(Db *db) {
    struct stat st;
    int r = directory_make(db->state, 0770);
    /* So that what root or an operator makes there belongs to the directory's group. */
    if (r == 0 && stat(db->state, &st) == 0 && st.st_gid != getegid())
        (void) chmod(db->state, st.st_mode | S_ISGID);
    if (r == 0)
        r = start_afresh(db);
    if (r < 0)
        return error_set(
            &db->error, r,
            "cannot write in the state directory %s: %m; give this user access, or set state:", db->state);
    return 0;
}

/* 0 if there is no such file, and ABSENT if we may not look. */
static int64_t inode_of(const Db *db, const char *suffix) {
    AUTO_FREE char *path = xasprintf("%s%s", db->path, suffix);
    struct stat st;
    if (stat(path, &st) == 0)
        return (int64_t) (st.st_ino & INT64_MAX);
    return errno == ENOENT ? 0 : ABSENT;
}

static bool has_other_inode(const Db *db, const char *suffix, int64_t opened) {
    const int64_t now = opened > 0 ? inode_of(db, suffix) : ABSENT;
    return now != ABSENT && now != opened;
}

bool db_is_gone(const Db *db) {
    return has_other_inode(db, "", db->inode) || has_other_inode(db, "-wal", db->wal_inode);
}

static void disconnect(Db *db) {
    db->inode = db->wal_inode = 0;
    db_forget_statements(db);
    (void) sqlite3_close(TAKE(db->handle));
}

/* Replaces the connection with one to a migrated copy in memory, which is empty if nothing was open. */
static int connect_to_copy(Db *db) {
    sqlite3 *memory = NULL;
    int code = sqlite3_open(":memory:", &memory);

    if (code == SQLITE_OK && db->handle) {
        sqlite3_backup *backup = must_have(sqlite3_backup_init(memory, "main", db->handle, "main"));
        (void) sqlite3_backup_step(backup, -1);
        code = sqlite3_backup_finish(backup);
    }
    disconnect(db);
    db->handle = memory;
    return db_check(db, code) ?: schema_prepare(db, DB_WRITE);
}

static int connect_to(Db *db, DbAccess access) {
    struct stat st;
    int r = stat(db->path, &st) < 0 ? negative_errno() : 0;

    if (r == -ENOENT && access == DB_READ)
        return connect_to_copy(db);
    if (r == -ENOENT && access == DB_WRITE)
        return error_set(&db->error, r, "no campaign has been started yet: there is no %s", db->path);
    if (r < 0 && access == DB_CREATE && (r = file_create(db)) < 0)
        return r;

    /* First, so that a file that is replaced meanwhile counts as gone. */
    db->inode = inode_of(db, "");
    const int flags = access == DB_READ ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE;
    r = db_check(db, sqlite3_open_v2(db->path, &db->handle, flags | SQLITE_OPEN_NOMUTEX, NULL));
    if (r < 0)
        return r;
    if (access != DB_READ && sqlite3_db_readonly(db->handle, "main"))
        return error_set(&db->error, -EACCES,
                         "cannot write %s; join the group that owns it, or set state:", db->path);
    /* A user who may only read cannot create the -wal and -shm files, so they are never removed. */
    (void) sqlite3_file_control(db->handle, "main", SQLITE_FCNTL_PERSIST_WAL, &(int){ 1 });
    (void) sqlite3_db_config(db->handle, SQLITE_DBCONFIG_LOOKASIDE, NULL, 0, 0);
    (void) sqlite3_busy_timeout(db->handle, BUSY_TIMEOUT_MSEC);
    r = schema_prepare(db, access);
    db->wal_inode = inode_of(db, "-wal");
    if (r == 0 && access == DB_CREATE)
        r = backup_skip_used_ids(db, db->state);
    if (r != -ENODATA)
        return r;
    disconnect(db);
    return connect_to_copy(db);
}

/* A reader brings an older format up to date if it can write the file, and else reads a copy. */
static int connect_to_older(Db *db) {
    disconnect(db);
    (void) connect_to(db, DB_WRITE);
    disconnect(db);
    const int r = connect_to(db, DB_READ);
    return r == -ESTALE ? connect_to_copy(db) : r;
}

int db_open(const char *state, DbAccess access, Db **ret_db, Error *error) {
    AUTO_DB Db *db = xcalloc(1, sizeof *db);
    db->synced_for = TRANSACTION_DURABLE;
    db->state = xstrdup(state);
    db->path = path_join(state, DATABASE_FILE);
    if (access != DB_READ)
        (void) umask(007);

    int r = connect_to(db, access);
    /* A repair has come between our opening the file and its log, so the two may not belong together. */
    if (db_is_gone(db)) {
        disconnect(db);
        r = connect_to(db, access);
    }
    if (r == -ESTALE)
        r = connect_to_older(db);
    if (r < 0) {
        *error = db->error;
        return r;
    }
    *ret_db = TAKE(db);
    return 0;
}

int db_reopen(Db *db) {
    Db *fresh = NULL;
    const int r = db_open(db->state, DB_CREATE, &fresh, &db->error);
    if (r < 0)
        return r;

    const Db old = *db;
    *db = *fresh;
    *fresh = old;
    db_close(fresh);
    return 0;
}

/* SQLite has no lock on the log's file, so closing it here drops none. */
void db_reserve_room(const Db *db, int64_t size) {
    AUTO_FREE char *path = xasprintf("%s-wal", db->path);
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CLOEXEC | O_NOFOLLOW);
    struct stat st;

    if (fd >= 0 && fstat(fd, &st) == 0 && st.st_blocks * S_BLKSIZE < st.st_size + size / 2)
        (void) fallocate(fd, FALLOC_FL_KEEP_SIZE, st.st_size, size);
}

void db_close(Db *db) {
    disconnect(db);
    strv_done(&db->bells);
    free(db->state);
    free(db->path);
    free(db);
}

const char *db_state(const Db *db) {
    return db->state;
}

const char *db_message(const Db *db) {
    return db->error.message;
}

bool db_error_is_passing(int r) {
    return r == -ENOSPC || r == -EBUSY || r == -EIO;
}

int db_begin(Db *db, Transaction kind) {
    if (db->depth++ > 0)
        return 0;
    if (kind != db->synced_for) {
        /* This pragma acts when it is prepared, so it cannot be among the kept statements. */
        const char *sql =
            kind == TRANSACTION_DURABLE ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL";
        const int r = db_execute(db, sql);
        if (r < 0)
            return r;
        db->synced_for = kind;
    }
    /* A repair replaces the file while it holds this lock, so we look once we have it. */
    const int r = db_run(db, "BEGIN IMMEDIATE");
    return db_is_gone(db) ? error_set(&db->error, DB_GONE, "%s has been removed or replaced", db->path) : r;
}

int db_end(Db *db, int r) {
    if (--db->depth > 0)
        return r;

    const int committed = r < 0 ? r : db_run(db, "COMMIT");
    if (committed < 0)
        (void) sqlite3_exec(db->handle, "ROLLBACK", NULL, NULL, NULL);
    else
        STRV_FOREACH (bell, &db->bells)
            bell_ring(bell);
    strv_done(&db->bells);
    return committed < 0 ? committed : r;
}

void db_ring(Db *db, const char *bell) {
    strv_take(&db->bells, path_join(db->state, bell));
}

void db_ring_campaign(Db *db, int64_t id) {
    strv_take(&db->bells, layout_campaign(db->state, id, CAMPAIGN_BELL));
}

int64_t db_generation(Db *db) {
    int64_t generation;
    const int r = db_integer(db, &generation, "PRAGMA data_version");
    return r < 0 ? r : generation;
}

int64_t db_schema_version(Db *db) {
    int64_t version;
    const int r = db_integer(db, &version, "PRAGMA schema_version");
    return r < 0 ? r : version;
}
