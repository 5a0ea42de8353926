#include "corpus/inputs.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <fts.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"

enum {
    CHUNK_SIZE = 32 * 1024
};

DEFINE_CLEANUP(struct archive *, archive_read_free)
DEFINE_CLEANUP(FTS *, fts_close)

/* Counts one more entry of that size against the limits. */
static int check_limits(InputReader *reader, const char *place, int64_t size, Error *error) {
    const InputLimits *limits = &reader->limits;
    if (size > limits->size)
        return error_set(error, -EFBIG, "%s is larger than %s, the limit for one input; leave it out", place,
                         format_size(limits->size).text);
    if (++reader->count > limits->count)
        return error_set(error, -EFBIG, "%s is past the limit of %" PRId64 " inputs; give fewer at a time",
                         place, limits->count);
    if ((reader->total += size) > limits->total)
        return error_set(error, -EFBIG, "%s is past the limit of %s for all inputs; give fewer at a time",
                         place, format_size(limits->total).text);
    return 0;
}

static int pass_input(InputReader *reader, const char *place, const Buffer *input, Error *error) {
    const int r = check_limits(reader, place, (int64_t) input->size, error);
    if (r < 0)
        return r;
    reader->place = place;
    const int taken = reader->take(reader->context, buffer_text(input), input->size, error);
    reader->place = NULL;
    return taken;
}

static int read_file(InputReader *reader, const char *path, int fd, Error *error) {
    CLEANUP(buffer_done) Buffer input = { 0 };
    const int r = fd_read_all(fd, (size_t) reader->limits.size, &input);
    if (r == -EFBIG)
        return check_limits(reader, path, INT64_MAX, error);
    if (r < 0)
        return error_set(error, r, "cannot read %s: %m", path);
    return pass_input(reader, path, &input, error);
}

static int unpack_failed(struct archive *archive, const char *place, Error *error) {
    return error_set(error, -EBADMSG, "cannot unpack %s: %s", place,
                     archive_error_string(archive) ?: "it is damaged");
}

/* What would make a member dangerous to a program that unpacks it, or NULL. */
static const char *why_unsafe(struct archive_entry *entry) {
    AUTO_FREE char *name = xasprintf("/%s/", archive_entry_pathname(entry) ?: "");
    const mode_t type = archive_entry_filetype(entry);

    if (type == AE_IFLNK || archive_entry_hardlink(entry))
        return "is a link";
    if (type != AE_IFREG && type != AE_IFDIR)
        return "is a special file";
    if (name[1] == '/' && name[2] != '\0')
        return "has an absolute path";
    return strstr(name, "/../") ? "has '..' in its path" : NULL;
}

static int read_member(InputReader *reader, const char *path, struct archive *archive,
                       struct archive_entry *entry, Error *error) {
    AUTO_FREE char *place = xasprintf("'%.200s' in %s", archive_entry_pathname(entry) ?: "?", path);
    const int64_t stated = MAX(archive_entry_size(entry), 0);
    const char *unsafe = reader->wary ? why_unsafe(entry) : NULL;
    if (unsafe)
        return error_set(error, -EBADMSG, "%s %s, so the archive is refused; pack only plain files", place,
                         unsafe);
    /* Passing over a member can mean unpacking it, so it counts too. */
    if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry))
        return check_limits(reader, place, stated, error);

    /* The limit goes by what is read, since the stated size may be missing or false. */
    CLEANUP(buffer_done) Buffer input = { 0 };
    for (bool ended = false;;) {
        char chunk[CHUNK_SIZE];
        la_ssize_t n = ended ? 0 : archive_read_data(archive, chunk, sizeof chunk);
        if (n < 0)
            return unpack_failed(archive, place, error);
        ended = n == 0;
        /* libarchive fills the holes of a sparse member, except one at its end. */
        if (ended && stated > (int64_t) input.size) {
            n = MIN(stated - (int64_t) input.size, CHUNK_SIZE);
            memset(chunk, 0, (size_t) n);
        }
        if (n == 0)
            return pass_input(reader, place, &input, error);
        if (n > reader->limits.size - (int64_t) input.size)
            return check_limits(reader, place, INT64_MAX, error);
        buffer_append(&input, chunk, (size_t) n);
    }
}

static int read_archive(InputReader *reader, const char *path, int fd, Error *error) {
    CLEANUP(archive_read_freep) struct archive *archive = must_have(archive_read_new());
    /* Not all that libarchive knows: an mtree "archive" names files of this host for it to read. */
    (void) archive_read_support_format_zip(archive);
    (void) archive_read_support_format_tar(archive);
    (void) archive_read_support_filter_gzip(archive);
    (void) archive_read_support_filter_bzip2(archive);
    (void) archive_read_support_filter_xz(archive);
    (void) archive_read_support_filter_zstd(archive);
    if (archive_read_open_fd(archive, fd, CHUNK_SIZE) != ARCHIVE_OK)
        return unpack_failed(archive, path, error);

    for (;;) {
        struct archive_entry *entry;
        const int status = archive_read_next_header(archive, &entry);
        if (status == ARCHIVE_EOF)
            return 0;
        /* It warns of things that we do not use, such as a name that the locale cannot hold. */
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
            return unpack_failed(archive, path, error);
        const int r = read_member(reader, path, archive, entry, error);
        if (r < 0)
            return r;
    }
}

/* By name and not by content, so that a damaged archive is an error and not one odd input. */
static bool is_archive(const char *path) {
    return fnmatch("*.@(zip|tar|tgz|tar.gz|tar.bz2|tar.xz|tar.zst)", path, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

/* Another program may be changing the tree, so what has gone is passed over. */
static int read_tree_entry(InputReader *reader, FTS *tree, FTSENT *entry, Error *error) {
    int r = -entry->fts_errno;
    if (entry->fts_info == FTS_D && entry->fts_level > FTS_ROOTLEVEL && entry->fts_name[0] == '.')
        (void) fts_set(tree, entry, FTS_SKIP);
    else if (entry->fts_info == FTS_F) {
        AUTO_CLOSE int fd = file_open_regular(AT_FDCWD, entry->fts_path);
        if (fd >= 0)
            return read_file(reader, entry->fts_path, fd, error);
        r = fd;
    }
    return r == 0 || r == -ENOENT ? 0 : error_set(error, r, "cannot read %s: %m", entry->fts_path);
}

static int read_tree(InputReader *reader, const char *path, Error *error) {
    char *const roots[] = { (char *) path, NULL };
    CLEANUP(fts_closep) FTS *tree = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    for (FTSENT *entry; tree && (errno = 0, entry = fts_read(tree));) {
        const int r = read_tree_entry(reader, tree, entry, error);
        if (r < 0)
            return r;
    }
    return errno == 0 ? 0 : error_set(error, negative_errno(), "cannot read %s: %m", path);
}

int inputs_read(InputReader *reader, const char *path, Error *error) {
    struct stat st;
    if (stat(path, &st) < 0)
        return error_set(error, negative_errno(), "cannot read %s: %m", path);
    if (S_ISDIR(st.st_mode))
        return read_tree(reader, path, error);
    if (!S_ISREG(st.st_mode))
        return error_set(error, -EBADFD, "%s is neither a regular file nor a directory", path);

    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0)
        return error_set(error, negative_errno(), "cannot read %s: %m", path);
    return is_archive(path) ? read_archive(reader, path, fd, error) : read_file(reader, path, fd, error);
}

static const char *kind_of(int dir_fd, const char *name) {
    struct stat st = { 0 };
    (void) fstatat(dir_fd, name, &st, AT_SYMLINK_NOFOLLOW);
    switch (st.st_mode & S_IFMT) {
    case S_IFLNK:
        return "a symbolic link";
    case S_IFDIR:
        return "a directory";
    case S_IFIFO:
        return "a FIFO";
    default:
        return "a special file";
    }
}

static int read_flat_entry(InputReader *reader, const char *path, int dir_fd, const char *name, FlatRule rule,
                           Error *error) {
    AUTO_FREE char *place = xasprintf("%s/%s", path, name);
    CLEANUP(buffer_done) Buffer input = { 0 };
    AUTO_CLOSE int fd = file_open_regular(dir_fd, name);

    const int r = fd < 0 ? fd : fd_read_all(fd, (size_t) reader->limits.size, &input);
    if (r == 0)
        return pass_input(reader, place, &input, error);
    if (rule == FLAT_LENIENT &&
        (r == -EFBIG || r == -EACCES || r == -EBADFD || r == -ENOENT || r == -ELOOP)) {
        reader->oversized += r == -EFBIG;
        reader->unreadable += r == -EACCES;
        return 0;
    }
    if (r == -EFBIG)
        return error_set(error, r,
                         "%s is larger than %" PRId64 " bytes, the limit for one input; leave it out", place,
                         reader->limits.size);
    if (r == -EBADFD)
        return error_set(error, r, "%s is %s, but a corpus holds only regular files; leave it out", place,
                         kind_of(dir_fd, name));
    return error_set(error, r, "cannot read %s: %m", place);
}

int inputs_read_flat(InputReader *reader, const char *path, FlatRule rule, Error *error) {
    CLEANUP(closedirp) DIR *dir = opendir(path);
    for (const struct dirent *entry; dir && (errno = 0, entry = readdir(dir));) {
        if (streq(entry->d_name, ".") || streq(entry->d_name, ".."))
            continue;
        const int r = read_flat_entry(reader, path, dirfd(dir), entry->d_name, rule, error);
        if (r < 0)
            return r;
    }
    return errno == 0 ? 0 : error_set(error, negative_errno(), "cannot read the directory %s: %m", path);
}
