#include "artifact/artifact.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <signal.h>
#include <sys/vfs.h>

#include "artifact/name.h"
#include "base/error.h"
#include "base/file.h"
#include "base/text.h"

#define STEP_SIZE (256 * KIB)
/* How long we wait for an active writer that has stopped writing. truncate(2) looks like a writer, and no
 * close ever follows it. */
#define STALL_LIMIT MINUTE

int artifact_read(int dir_fd, const char *name, Buffer *contents) {
    AUTO_CLOSE int fd = file_open_regular(dir_fd, name);
    return fd < 0 ? fd : fd_read_all(fd, ARTIFACT_SIZE_MAX, contents);
}

FileStamp file_stamp_of(const struct stat *st) {
    return (FileStamp){ st->st_ino, st->st_size, st->st_ctim.tv_sec * SECOND * 1000 + st->st_ctim.tv_nsec };
}

bool file_stamp_equal(FileStamp a, FileStamp b) {
    return a.inode == b.inode && a.size == b.size && a.changed == b.changed;
}

static bool is_remote(int fd) {
    struct statfs fs;
    if (fstatfs(fd, &fs) < 0)
        return false;
    const uint32_t type = (uint32_t) fs.f_type;
    return type == NFS_SUPER_MAGIC || type == CIFS_SUPER_MAGIC || type == SMB2_SUPER_MAGIC;
}

/* The kernel refuses a read lease on a file that is open for writing. Returns 1 if it is, 0 if not,
 * or a negative errno where there are no leases: on another user's file, for one. */
static int has_writer(int fd) {
    /* A writer that comes during the lease raises a signal. SIGIO would kill us; this one is ignored. */
    if (fcntl(fd, F_SETSIG, SIGURG) < 0)
        return negative_errno();
    if (fcntl(fd, F_SETLEASE, F_RDLCK) == 0) {
        (void) fcntl(fd, F_SETLEASE, F_UNLCK);
        return 0;
    }
    /* A network file system also refuses whenever the server has not delegated the file. */
    return errno == EAGAIN && !is_remote(fd) ? 1 : -ENOLCK;
}

/* Whether the file has been unchanged for period. A modification time far in the future counts as unchanged
 * too. */
static bool is_quiet(const struct stat *st, int64_t period) {
    const int64_t now = time_now();
    if (st->st_mtim.tv_sec < 0 || st->st_mtim.tv_sec > (now + period) / SECOND)
        return true;
    return now - (st->st_mtim.tv_sec * SECOND + st->st_mtim.tv_nsec / 1000) >= period;
}

static bool writer_has_finished(int fd, const struct stat *st, Writer writer) {
    if (writer == WRITER_GONE)
        return true;
    const int r = has_writer(fd);
    if (r > 0)
        return false;
    if (writer == WRITER_DONE)
        return true;
    /* A new file has its name a moment before the kernel counts its creator as a writer. */
    if (r == 0)
        return st->st_size > 0 || is_quiet(st, ARTIFACT_QUIET);
    return is_quiet(st, writer == WRITER_ACTIVE ? STALL_LIMIT : ARTIFACT_QUIET);
}

/* Reads one step further into the version of the file that the examination has begun on. */
static int read_step(Examination *examination, int fd) {
    Digester *digester = &examination->digester;
    const int64_t left = examination->stamp.size - digester->size;
    const int r = digester_read(digester, fd, digester->size + MIN(left, STEP_SIZE));
    if (r < 0)
        return r == -ENODATA ? -EAGAIN : r;
    if (left > STEP_SIZE)
        return -EINPROGRESS;

    struct stat st;
    if (fstat(fd, &st) < 0)
        return negative_errno();
    return file_stamp_equal(file_stamp_of(&st), examination->stamp) ? 0 : -EAGAIN;
}

int artifact_examine_step(Examination *examination, int dir_fd, const char *dir, const char *name,
                          Writer writer, Artifact *ret_artifact) {
    if (!artifact_name_is_candidate(name))
        return 0;
    AUTO_CLOSE int fd = file_open_regular(dir_fd, name);
    if (fd < 0)
        return fd == -EBADFD || fd == -ELOOP || fd == -ENOENT ? 0 : fd;
    struct stat st;
    if (fstat(fd, &st) < 0)
        return negative_errno();

    if (!file_stamp_equal(file_stamp_of(&st), examination->stamp)) {
        const bool was_reading = examination->digester.size > 0;
        *examination = (Examination){ file_stamp_of(&st), digester_new() };
        if (was_reading) /* so that a file that keeps changing does not keep the caller busy */
            return -EAGAIN;
    }

    const char *promised = artifact_name_sha1(name);
    bool finished = writer_has_finished(fd, &st, writer);
    if (!finished && !promised)
        return -EAGAIN;
    const int r = read_step(examination, fd);
    if (r < 0)
        return r;

    const Digest digest = digester_result(&examination->digester);
    if (promised && streq(promised, digest.sha1))
        finished = true;
    else if (promised && writer != WRITER_GONE)
        /* The contents do not match the name, so more may come. If nothing does, the file was cut short or
         * edited, and is still worth having. */
        finished = finished && is_quiet(&st, ARTIFACT_QUIET);
    if (!finished)
        return -EAGAIN;

    *ret_artifact = (Artifact){ .kind = artifact_name_kind(dir, name), .size = st.st_size };
    memcpy(ret_artifact->sha256, digest.sha256, sizeof digest.sha256);
    return 1;
}

int artifact_examine(int dir_fd, const char *dir, const char *name, bool abandoned, Artifact *ret_artifact) {
    const Writer writer = abandoned ? WRITER_GONE : WRITER_UNKNOWN;
    Examination examination = { 0 };
    int r;
    do
        r = artifact_examine_step(&examination, dir_fd, dir, name, writer, ret_artifact);
    while (r == -EINPROGRESS);
    return r;
}
