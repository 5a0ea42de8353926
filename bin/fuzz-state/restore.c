/* An archive is unpacked and checked in full before anything is moved. What it replaces is kept. */
#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <inttypes.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/output.h"
#include "db/backup.h"
#include "state/layout.h"
#include "state/staging.h"
#include "verbs.h"

DEFINE_CLEANUP(struct archive *, archive_read_free)

enum {
    BLOCK_SIZE = 65536,
    /* No entry may lead out of the directory. */
    EXTRACT_FLAGS = ARCHIVE_EXTRACT_TIME | ARCHIVE_EXTRACT_SECURE_SYMLINKS | ARCHIVE_EXTRACT_SECURE_NODOTDOT |
                    ARCHIVE_EXTRACT_SECURE_NOABSOLUTEPATHS,
};

/* Into the current directory. Returns how many files there were, or a negative errno. */
static int64_t unpack(Call *call) {
    CLEANUP(archive_read_freep) struct archive *archive = must_have(archive_read_new());
    struct archive_entry *entry;
    int64_t files = 0;

    (void) archive_read_support_format_tar(archive);
    (void) archive_read_support_filter_gzip(archive);
    (void) archive_read_support_filter_zstd(archive);
    int code = archive_read_open_fd(archive, call->archive, BLOCK_SIZE);
    while (code == ARCHIVE_OK && (code = archive_read_next_header(archive, &entry)) == ARCHIVE_OK) {
        code = archive_read_extract(archive, entry, EXTRACT_FLAGS);
        files += archive_entry_filetype(entry) != AE_IFDIR && archive_entry_filetype(entry) != AE_IFLNK;
        show_progress("unpacking", files);
    }
    if (code != ARCHIVE_EOF)
        return error_set(&call->error, -EBADMSG, "cannot unpack %s: %s%s", call->name,
                         archive_error_string(archive) ?: "it is damaged",
                         archive_errno(archive) == ENOSPC ? "; the disk is full" : "");

    AUTO_CLOSE int database = file_open_regular(AT_FDCWD, DATABASE_FILE);
    if (database < 0)
        return error_set(&call->error, -EBADMSG,
                         "%s holds no database; it is cut short, or is no backup of a whole state",
                         call->name);
    return fchmod(database, 0660) < 0 || syncfs(database) < 0
               ? error_set(&call->error, negative_errno(), "cannot write in %s: %m", call->config->state)
               : files;
}

/* Makes the directory to if there is something to move. */
static int move_parts(const char *from, const char *to, Error *error) {
    CLEANUP(strv_done) Strv names = { 0 };

    int r = directory_list(from, &names);
    if (r < 0)
        return error_set(error, r, "cannot read %s: %m", from);
    STRV_FOREACH (name, &names) {
        AUTO_FREE char *old = path_join(from, name), *new = path_join(to, name);
        if (!is_left_out(name) && (r = directory_make(to, 0770)
                                           ?: rename(old, new) < 0 ? negative_errno()
                                                                   : 0) < 0)
            return error_set(error, r, "cannot move %s: %m%s", old, r == -EBUSY ? "; unmount it first" : "");
    }
    return 0;
}

/* Leaves the state as it was if it fails. */
static int exchange(const char *state, const char *unpacked, const char *aside, char **ret_old_database,
                    Error *error) {
    Error ignored;

    int r = move_parts(state, aside, error);
    if (r == 0 &&
        (r = move_parts(unpacked, state, error) ?: backup_swap(state, unpacked, ret_old_database, error)) < 0)
        (void) move_parts(state, unpacked, &ignored);
    if (r < 0) {
        (void) move_parts(aside, state, &ignored);
        (void) rmdir(aside);
    }
    return r;
}

static int replace(Call *call, const char *unpacked) {
    const char *state = call->config->state;
    AUTO_FREE char *aside = xasprintf("%s/replaced-%" PRId64, state, time_now()), *old_database = NULL;
    AUTO_FREE char *copy = path_join(state, DATABASE_BACKUP);
    Error *error = &call->error;

    int r = backup_make_ready(unpacked, unpacked, error);
    if (r < 0)
        return error_set(error, r, "the database in %s cannot be used: %s", call->name,
                         startswith(error->message, unpacked) ? error->message + strlen(unpacked) + 1
                                                              : error->message);
    AUTO_CLOSE int lock = backup_lock_out(state, error);
    if (lock < 0 && lock != -ENOENT)
        return lock;

    r = exchange(state, unpacked, aside, &old_database, error);
    /* It is of another history. */
    if (r == 0)
        (void) unlink(copy);
    if (access(aside, F_OK) == 0)
        log_info("the files that it replaces are now in %s", aside);
    if (old_database)
        log_info("the database that it replaces is now %s", old_database);
    return r;
}

int verb_restore(Call *call) {
    CLEANUP(staging_done) Staging staging = { 0 };
    const char *state = call->config->state;

    (void) umask(007);
    /* Before the long work too. */
    int r = backup_lock_out(state, &call->error);
    if (r < 0 && r != -ENOENT)
        return r;
    closep(&r);

    AUTO_CLOSE int here = open(".", O_PATH | O_DIRECTORY | O_CLOEXEC);
    r = directory_make(state, 0770) ?: staging_open(state, "restore", &staging);
    if (!staging.path || chdir(staging.path) < 0)
        return error_set(&call->error, r ?: negative_errno(), "cannot write in %s: %m", state);
    const int64_t files = unpack(call);
    (void) !fchdir(here);
    cli_progress(NULL);

    r = files < 0 ? (int) files : replace(call, staging.path);
    if (r == 0)
        output_line("Restored %" PRId64 " files to %s", files, state);
    return r ?: record_artifacts(state, &call->error);
}
