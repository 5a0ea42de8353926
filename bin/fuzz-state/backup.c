/* The whole state as one tar archive, while campaigns go on changing it.
 *
 * The database is that of one moment, and the files that it names are taken at that moment or just after. It
 * comes last, so an archive that is cut short is known by having none. */
#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/output.h"
#include "db/backup.h"
#include "db/damage.h"
#include "state/layout.h"
#include "state/staging.h"
#include "verbs.h"

DEFINE_CLEANUP(struct archive *, archive_write_free)
DEFINE_CLEANUP(struct archive_entry *, archive_entry_free)
DEFINE_CLEANUP(struct archive_entry_linkresolver *, archive_entry_linkresolver_free)

typedef struct Packer {
    Call *call;
    struct archive *archive;
    struct archive_entry_linkresolver *links;
    int64_t files;
    int64_t bytes;
} Packer;

static int pack(Packer *packer, int parent, const char *name, const char *path);

bool is_left_out(const char *name) {
    return streq(name, STAGING) || streq(name, COVERAGE_REPORTS) || streq(name, "lost+found") ||
           startswith(name, DATABASE_FILE) || startswith(name, "replaced-") || streq(name, DATABASE_BACKUP) ||
           streq(name, DATABASE_DAMAGED);
}

static int fail_to_write(const Packer *packer) {
    const int number = archive_errno(packer->archive);
    return error_set(&packer->call->error, -EIO, "cannot write %s: %s", packer->call->name,
                     number > 0 ? strerror(number) : archive_error_string(packer->archive));
}

/* What has gone since its directory was listed was not to be kept. */
static int fail_to_read(const Packer *packer, const char *path) {
    if (errno == ENOENT)
        return 0;
    return error_set(&packer->call->error, negative_errno(), "cannot read %s/%s: %m",
                     packer->call->config->state, path);
}

/* Returns whether the contents are to follow, which they are not for a second name of a file. */
static int write_header(Packer *packer, const char *path, const struct stat *st, const char *link) {
    CLEANUP(archive_entry_freep) struct archive_entry *entry = must_have(archive_entry_new());
    struct archive_entry *spare = NULL;

    archive_entry_copy_stat(entry, st);
    archive_entry_copy_pathname(entry, path);
    if (link)
        archive_entry_copy_symlink(entry, link);
    if (startswith(path, "corpus/") && S_ISREG(st->st_mode))
        archive_entry_linkify(packer->links, &entry, &spare);
    if (archive_write_header(packer->archive, entry) < ARCHIVE_WARN)
        return fail_to_write(packer);
    packer->files += S_ISREG(st->st_mode);
    show_progress("backing up", packer->files);
    return !archive_entry_hardlink(entry);
}

/* A log that grows meanwhile is taken up to the size that it had. */
static int pack_file(Packer *packer, int fd, const char *path) {
    char chunk[65536];
    struct stat st;

    const int r = fstat(fd, &st) < 0 ? fail_to_read(packer, path) : write_header(packer, path, &st, NULL);
    for (int64_t left = r > 0 ? st.st_size : 0; left > 0;) {
        const ssize_t size = read(fd, chunk, (size_t) MIN(left, (int64_t) sizeof chunk));
        if (size <= 0)
            return size < 0 ? fail_to_read(packer, path) : 0;
        if (archive_write_data(packer->archive, chunk, (size_t) size) < 0)
            return fail_to_write(packer);
        left -= size;
        packer->bytes += size;
    }
    return MIN(r, 0);
}

/* A minimiser moves inputs between a corpus's folders, and holds this lock while it does. */
static int lock_if_corpus(int directory, const char *path) {
    const char *target = startswith(path, "corpus/");
    const int fd = target && !strchr(target, '/')
                       ? openat(directory, ".lock", O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0660)
                       : -1;

    if (fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) < 0) {
        log_info("waiting for the work on the corpus of %s", target);
        (void) flock(fd, LOCK_SH);
    }
    return fd;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static int pack_directory(Packer *packer, int fd, const char *path, const struct stat *st) {
    CLEANUP(closedirp) DIR *dir = must_have(fdopendir(fd));
    int lock = lock_if_corpus(fd, path);
    /* An engine's scratch files are of no use later, and may be closed to us. */
    const char *within = startswith(path, CAMPAIGNS "/");
    const bool is_campaign = within && !strchr(within, '/');

    int r = write_header(packer, path, st, NULL);
    r = MIN(r, 0);
    for (const struct dirent *entry; r == 0 && (entry = readdir(dir));) {
        AUTO_FREE char *below = xasprintf("%s/%s", path, entry->d_name);
        if (!streq(entry->d_name, ".") && !streq(entry->d_name, "..") &&
            !(is_campaign && streq(entry->d_name, CAMPAIGN_TMP)))
            r = pack(packer, fd, entry->d_name, below);
    }
    closep(&lock);
    return r;
}

/* Follows no link, since a target may have made it. A bell is left out. NOLINTNEXTLINE(misc-no-recursion) */
static int pack(Packer *packer, int parent, const char *name, const char *path) {
    char link[PATH_MAX] = "";
    struct stat st;

    if (fstatat(parent, name, &st, AT_SYMLINK_NOFOLLOW) < 0 ||
        (S_ISLNK(st.st_mode) && readlinkat(parent, name, link, sizeof link - 1) < 0))
        return fail_to_read(packer, path);
    if (S_ISLNK(st.st_mode)) {
        const int r = write_header(packer, path, &st, link);
        return MIN(r, 0);
    }
    if (!S_ISDIR(st.st_mode) && !S_ISREG(st.st_mode))
        return 0;

    AUTO_CLOSE int fd = S_ISDIR(st.st_mode)
                            ? openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)
                            : file_open_regular(parent, name);
    if (fd < 0)
        return fail_to_read(packer, path);
    return S_ISDIR(st.st_mode) ? pack_directory(packer, take_fd(&fd), path, &st)
                               : pack_file(packer, fd, path);
}

/* A part that the administrator has moved to another disk, and left a link to, is taken from there. */
static int pack_part(Packer *packer, const char *name) {
    AUTO_FREE char *path = path_join(packer->call->config->state, name), *real = realpath(path, NULL);
    return pack(packer, AT_FDCWD, real ?: path, name);
}

/* Triage removes a reproducer once the database names a smaller one, so those are taken while nobody can
 * write. */
static int take_moment(Packer *packer, const char *copy) {
    Error *error = &packer->call->error;
    const char *state = packer->call->config->state;
    AUTO_DB Db *writer = NULL, *reader = NULL;

    int r = db_open(state, DB_WRITE, &writer, error) ?: db_open(state, DB_READ, &reader, error);
    if (r < 0)
        return r;
    r = db_begin(writer, TRANSACTION_LIGHT);
    if (r < 0)
        error_format(error, r, "%s", db_message(writer));
    else if ((r = backup_hold(reader)) < 0)
        error_format(error, r, "%s", db_message(reader));
    else
        r = pack_part(packer, REPRODUCERS);
    (void) db_end(writer, -ECANCELED);

    if (r == 0 && (r = damage_search(reader, false) ?: backup_write_held(reader, copy)) < 0)
        error_format(error, r, "%s", db_message(reader));
    return r;
}

static int pack_state(Packer *packer, const char *copy) {
    CLEANUP(strv_done) Strv names = { 0 };

    int r = take_moment(packer, copy) ?: pack_part(packer, CAMPAIGNS);
    const int listed = r < 0 ? 0 : directory_list(packer->call->config->state, &names);
    if (listed < 0)
        return error_set(&packer->call->error, listed, "cannot read %s: %m", packer->call->config->state);
    STRV_FOREACH (name, &names)
        if (r == 0 && !is_left_out(name) && !streq(name, REPRODUCERS) && !streq(name, CAMPAIGNS))
            r = pack_part(packer, name);
    return r ?: pack(packer, AT_FDCWD, copy, DATABASE_FILE);
}

int verb_backup(Call *call) {
    CLEANUP(archive_write_freep) struct archive *archive = must_have(archive_write_new());
    CLEANUP(archive_entry_linkresolver_freep) struct archive_entry_linkresolver *links =
        must_have(archive_entry_linkresolver_new());
    CLEANUP(staging_done) Staging staging = { 0 };
    Packer packer = { .call = call, .archive = archive, .links = links };

    AUTO_FREE char *database = path_join(call->config->state, DATABASE_FILE);
    if (access(database, F_OK) < 0 && errno == ENOENT)
        return error_set(&call->error, -ENOENT, "there is no %s to back up", database);
    int r = staging_open(call->config->state, "backup", &staging);
    if (r < 0)
        return error_set(&call->error, r, "cannot write in %s: %m", call->config->state);

    archive_entry_linkresolver_set_strategy(links, ARCHIVE_FORMAT_TAR_GNUTAR);
    (void) archive_write_set_format_gnutar(archive);
    if (endswith(call->name, ".gz"))
        (void) archive_write_add_filter_gzip(archive);
    else if (endswith(call->name, ".zst"))
        (void) archive_write_add_filter_zstd(archive);
    (void) archive_write_set_bytes_in_last_block(archive, 1);

    AUTO_FREE char *copy = path_join(staging.path, DATABASE_FILE);
    r = archive_write_open_fd(archive, call->archive) != ARCHIVE_OK ? fail_to_write(&packer)
                                                                    : pack_state(&packer, copy);
    if (r == 0 && archive_write_close(archive) != ARCHIVE_OK)
        r = fail_to_write(&packer);
    cli_progress(NULL);
    if (r == 0)
        output_line("Backed up %" PRId64 " files, %s, to %s", packer.files, format_size(packer.bytes).text,
                    call->name);
    return r;
}
