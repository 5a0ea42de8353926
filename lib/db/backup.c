#include "db/backup.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "db/damage.h"
#include "db/query.h"
#include "state/staging.h"

static const char *const suffixes[] = { "", "-wal", "-shm" };

static bool is_part_of(const Db *db, const char *path) {
    struct stat theirs, ours;

    for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
        AUTO_FREE char *part = xasprintf("%s%s", db->path, suffixes[i]);
        if (lstat(path, &theirs) == 0 && stat(part, &ours) == 0 && theirs.st_dev == ours.st_dev &&
            theirs.st_ino == ours.st_ino)
            return true;
    }
    return false;
}

int backup_write(Db *db, const char *path) {
    AUTO_FREE char *absolute = path_absolute(path), *scratch = xasprintf("%s.XXXXXX", absolute);
    struct stat st;

    if (access(db->path, F_OK) < 0)
        return error_set(&db->error, -ENOENT, "there is no %s to back up", db->path);
    if (is_part_of(db, path) || (lstat(path, &st) == 0 && !S_ISREG(st.st_mode)))
        return error_set(&db->error, -EINVAL, "a backup cannot replace %s; name a file of its own", path);
    AUTO_CLOSE int fd = mkostemp(scratch, O_CLOEXEC);
    if (fd < 0)
        return error_set(&db->error, negative_errno(), "cannot write %s: %m", path);

    int r = db_run(db, "VACUUM INTO ?1", TEXT(scratch));
    if (r == 0)
        r = file_commit(fd, scratch, path);
    AUTO_FREE char *journal = xasprintf("%s-journal", scratch);
    (void) unlink(scratch);
    (void) unlink(journal);
    return r < 0 && r != -EBADMSG && r != DB_REJECTED ? error_set(&db->error, r, "cannot write %s: %m", path)
                                                      : r;
}

int backup_hold(Db *db) {
    int64_t tables;
    return db_run(db, "BEGIN") ?: db_integer(db, &tables, "SELECT count(*) FROM sqlite_schema");
}

int backup_write_held(Db *db, const char *path) {
    sqlite3 *copy = NULL;
    sqlite3_backup *backup =
        sqlite3_open(path, &copy) == SQLITE_OK ? sqlite3_backup_init(copy, "main", db->handle, "main") : NULL;
    if (backup)
        (void) sqlite3_backup_step(backup, -1);
    const bool is_whole = backup && sqlite3_backup_finish(backup) == SQLITE_OK;
    const int r = is_whole ? 0
                           : error_set(&db->error, -EIO, "cannot copy %s to %s: %s", db->path, path,
                                       sqlite3_errmsg(copy));
    (void) sqlite3_close(copy);
    (void) sqlite3_exec(db->handle, "ROLLBACK", NULL, NULL, NULL);
    return r;
}

static int copy(const char *from, const char *to, Error *error) {
    AUTO_CLOSE int in = open(from, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct stat st;

    if (in < 0 || fstat(in, &st) < 0)
        return error_set(error, negative_errno(), "cannot read %s: %m", from);
    if (!S_ISREG(st.st_mode) || st.st_size == 0)
        return error_set(error, -EBADMSG, "%s is no backup", from);
    AUTO_CLOSE int out = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0660);
    const int r = out < 0 || fchmod(out, 0660) < 0 ? negative_errno() : fd_copy(in, out);
    return r < 0 ? error_set(error, r, "cannot write %s: %m", to) : 0;
}

static int64_t last_campaign_on_disk(const char *state) {
    AUTO_FREE char *path = path_join(state, CAMPAIGNS);
    CLEANUP(closedirp) DIR *dir = opendir(path);
    int64_t last = 0, id;

    for (const struct dirent *entry; dir && (entry = readdir(dir));)
        if (parse_integer(entry->d_name, 1, INT32_MAX, &id) == 0)
            last = MAX(last, id);
    return last;
}

int backup_skip_used_ids(Db *db, const char *state) {
    int64_t last_known;
    int r = db_integer(db, &last_known, "SELECT seq FROM sqlite_sequence WHERE name = 'campaign'");
    /* A database that is in use has made those directories itself. */
    const int64_t last =
        r < 0 || (last_known != ABSENT && streq(state, db->state)) ? 0 : last_campaign_on_disk(state);
    if (last <= MAX(last_known, 0))
        return r;

    r = db_run(db, "INSERT INTO sqlite_sequence SELECT 'campaign', 0"
                   " WHERE NOT EXISTS (SELECT 1 FROM sqlite_sequence WHERE name = 'campaign')");
    return r
               ?: db_run(db, "UPDATE sqlite_sequence SET seq = max(seq, ?1) WHERE name = 'campaign'",
                         INT(last));
}

int backup_make_ready(const char *state, const char *directory, Error *error) {
    AUTO_DB Db *db = NULL;
    int64_t busy;

    int r = db_open(directory, DB_WRITE, &db, error);
    if (r == 0) {
        r = damage_search(db, true) ?: backup_skip_used_ids(db, state);
        r = r ?: db_integer(db, &busy, "PRAGMA wal_checkpoint(TRUNCATE)");
        *error = db->error;
    }
    /* No repair mends a backup. */
    char *cure = r < 0 ? strstr(error->message, "; " DAMAGE_CURE) : NULL;
    if (cure)
        *cure = '\0';
    return r;
}

int backup_lock_out(const char *state, Error *error) {
    AUTO_FREE char *present = path_join(state, DATABASE_FILE);
    AUTO_CLOSE int fd = open(present, O_RDWR | O_CLOEXEC);

    if (fd < 0)
        return error_set(error, negative_errno(), "cannot write %s: %m", present);
    /* In WAL mode, each connection holds a lock for as long as it is open. */
    if (fcntl(fd, F_SETLK, &(struct flock){ .l_type = F_WRLCK }) < 0)
        return error_set(error, -EBUSY, "%s is in use; stop the campaigns and fuzz-api first", present);
    return take_fd(&fd);
}

/* The name is never free, or a daemon might start a new database under it. */
int backup_swap(const char *state, const char *directory, char **ret_replaced, Error *error) {
    AUTO_FREE char *staged = path_join(directory, DATABASE_FILE), *present = path_join(state, DATABASE_FILE);
    AUTO_FREE char *replaced = xasprintf("%s.replaced-%" PRId64, present, time_now());
    AUTO_DB Db *db = NULL;

    const bool is_present = link(present, replaced) == 0;
    if (!is_present && errno != ENOENT)
        return error_set(error, negative_errno(), "cannot keep %s as %s: %m", present, replaced);
    for (size_t i = 1; i < ARRAY_SIZE(suffixes); i++) {
        AUTO_FREE char *from = xasprintf("%s%s", present, suffixes[i]);
        AUTO_FREE char *to = xasprintf("%s%s", replaced, suffixes[i]);
        if (rename(from, to) < 0 && errno != ENOENT)
            return error_set(error, negative_errno(), "cannot move %s: %m", from);
    }
    const int r = rename(staged, present) < 0 ? negative_errno() : file_sync(present);
    *ret_replaced = is_present ? TAKE(replaced) : NULL;
    if (r < 0)
        return error_set(error, r, "cannot write %s: %m", present);
    damage_forget(state);
    /* Opening it makes the files that a reader needs and cannot make. */
    return db_open(state, DB_WRITE, &db, error);
}

int backup_restore(const char *state, const char *path, char **ret_replaced, Error *error) {
    CLEANUP(staging_done) Staging staging = { 0 };

    (void) umask(007);
    int r = directory_make(state, 0770) ?: staging_open(state, "restore", &staging);
    if (r < 0)
        return error_set(error, r, "cannot write in %s: %m", state);
    AUTO_FREE char *staged = path_join(staging.path, DATABASE_FILE);
    r = copy(path, staged, error) ?: backup_make_ready(state, staging.path, error);
    if (r < 0) {
        /* Name the user's file in the message, not our copy of it. */
        const Error why = *error;
        const char *rest = startswith(why.message, staged);
        return rest ? error_set(error, r, "%s%s", path, rest) : r;
    }
    AUTO_CLOSE int lock = backup_lock_out(state, error);
    return lock < 0 && lock != -ENOENT ? lock : backup_swap(state, staging.path, ret_replaced, error);
}
