#include "base/file.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/path.h"
#include "base/text.h"

int fd_write_all(int fd, const void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t n = TEMP_FAILURE_RETRY(write(fd, (const char *) data + done, size - done));
        if (n < 0)
            return negative_errno();
        done += (size_t) n;
    }
    return 0;
}

int fd_copy(int from, int to) {
    for (;;) {
        const ssize_t n = TEMP_FAILURE_RETRY(sendfile(to, from, NULL, INT32_MAX / 2));
        if (n <= 0)
            return n < 0 ? negative_errno() : 0;
    }
}

int fd_read_all(int fd, size_t limit, Buffer *out) {
    for (size_t total = 0;;) {
        char chunk[16384];
        const ssize_t n = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof chunk));
        if (n <= 0)
            return n < 0 ? negative_errno() : 0;
        total += (size_t) n;
        if (total > limit)
            return -EFBIG;
        buffer_append(out, chunk, (size_t) n);
    }
}

int file_read(const char *path, size_t limit, Buffer *out) {
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    return fd < 0 ? negative_errno() : fd_read_all(fd, limit, out);
}

int fd_of_data(const void *data, size_t size) {
    AUTO_CLOSE int fd = memfd_create("data", MFD_CLOEXEC);
    if (fd < 0)
        return negative_errno();
    const int r = fd_write_all(fd, data, size);
    if (r < 0)
        return r;
    return lseek(fd, 0, SEEK_SET) < 0 ? negative_errno() : take_fd(&fd);
}

int file_open_regular(int dir_fd, const char *name) {
    struct stat st;
    /* The type is checked before opening as well as after, since merely opening a device can have effects. */
    if (fstatat(dir_fd, name, &st, AT_SYMLINK_NOFOLLOW) < 0)
        return negative_errno();
    if (!S_ISREG(st.st_mode))
        return -EBADFD;
    AUTO_CLOSE int fd = openat(dir_fd, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
    if (fd < 0 || fstat(fd, &st) < 0)
        return negative_errno();
    return S_ISREG(st.st_mode) ? take_fd(&fd) : -EBADFD;
}

/* Opens and locks path. The writer before us may have renamed the file while we waited for it. */
static int open_locked(const char *path) {
    for (;;) {
        struct stat opened, named;
        AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600);
        if (fd < 0 || TEMP_FAILURE_RETRY(flock(fd, LOCK_EX)) < 0 || fstat(fd, &opened) < 0)
            return negative_errno();
        if (lstat(path, &named) == 0 && named.st_ino == opened.st_ino)
            return take_fd(&fd);
    }
}

int file_replace(const char *path, const void *data, size_t size, mode_t mode) {
    AUTO_FREE char *temporary = xasprintf("%s.tmp", path);
    AUTO_CLOSE int fd = open_locked(temporary);
    if (fd < 0)
        return fd;

    int r = ftruncate(fd, 0) < 0 ? negative_errno() : fd_write_all(fd, data, size);
    /* Closing a copy reports a delayed write error and keeps the lock. */
    if (r == 0 && (fchmod(fd, mode) < 0 || close(dup(fd)) < 0 || rename(temporary, path) < 0))
        r = negative_errno();
    if (r < 0)
        (void) unlink(temporary);
    return r;
}

bool file_is_gone(int fd, const char *path) {
    struct stat opened, named;
    if (stat(path, &named) < 0)
        return errno == ENOENT;
    return fstat(fd, &opened) == 0 && (opened.st_dev != named.st_dev || opened.st_ino != named.st_ino);
}

int64_t file_changed_at(const char *path) {
    struct stat st;
    return stat(path, &st) < 0 ? 0 : (int64_t) st.st_ctim.tv_sec * 1000000000 + st.st_ctim.tv_nsec;
}

static int sync_parent(const char *path) {
    AUTO_FREE char *parent = path_dirname(path);
    AUTO_CLOSE int fd = open(parent, O_RDONLY | O_CLOEXEC | O_DIRECTORY);
    return fd < 0 || fsync(fd) < 0 ? negative_errno() : 0;
}

int file_sync(const char *path) {
    AUTO_CLOSE int fd = file_open_regular(AT_FDCWD, path);
    if (fd < 0)
        return fd;
    return fsync(fd) < 0 ? negative_errno() : sync_parent(path);
}

int file_commit(int fd, const char *scratch, const char *path) {
    return fsync(fd) < 0 || rename(scratch, path) < 0 ? negative_errno() : file_sync(path);
}

int directory_list(const char *path, Strv *names) {
    CLEANUP(closedirp) DIR *dir = opendir(path);
    for (const struct dirent *entry; dir && (errno = 0, entry = readdir(dir));)
        if (!streq(entry->d_name, ".") && !streq(entry->d_name, ".."))
            strv_add(names, entry->d_name);
    return -errno;
}

size_t directory_count(const char *path) {
    CLEANUP(strv_done) Strv names = { 0 };
    (void) directory_list(path, &names);
    return names.count;
}

int directory_make(const char *path, mode_t mode) {
    struct stat st;
    if (stat(path, &st) == 0)
        return S_ISDIR(st.st_mode) ? 0 : -ENOTDIR;
    if (errno != ENOENT)
        return negative_errno();

    AUTO_FREE char *parent = path_dirname(path);
    const int r = streq(parent, path) ? -ENOENT : directory_make(parent, mode);
    if (r < 0)
        return r;
    if (mkdir(path, mode) < 0 && errno != EEXIST)
        return negative_errno();
    return sync_parent(path);
}

/* A failure is ignored here: the call that needs the permission will report it. */
static void allow_removal(int dir_fd, const char *name) {
    (void) !fchmodat(dir_fd, name, 0700, AT_SYMLINK_NOFOLLOW);
}

/* Empties the directory name as far as it can without descending: each directory within it that
 * is not empty moves up into top. So no depth of nesting runs us out of stack or descriptors. */
static int hoist_contents(int top_fd, const char *name, unsigned *serial) {
    allow_removal(top_fd, name);
    const int fd = openat(top_fd, name, O_RDONLY | O_CLOEXEC | O_DIRECTORY | O_NOFOLLOW);
    if (fd < 0)
        return negative_errno();
    CLEANUP(closedirp) DIR *dir = must_have(fdopendir(fd));

    for (const struct dirent *e; (e = readdir(dir));) {
        if (streq(e->d_name, ".") || streq(e->d_name, "..") || unlinkat(fd, e->d_name, 0) == 0)
            continue;
        if (errno != EISDIR)
            return negative_errno();
        allow_removal(fd, e->d_name);
        for (;;) {
            AUTO_FREE char *hoisted = xasprintf(".removing-%u", (*serial)++);
            if (renameat(fd, e->d_name, top_fd, hoisted) == 0)
                break;
            if (errno != ENOTEMPTY && errno != EEXIST && errno != ENOTDIR)
                return negative_errno();
        }
    }
    return 0;
}

int directory_remove(const char *path) {
    if (unlink(path) == 0 || errno == ENOENT)
        return 0;
    allow_removal(AT_FDCWD, path);
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_DIRECTORY | O_NOFOLLOW);
    if (fd < 0)
        return negative_errno();
    CLEANUP(closedirp) DIR *dir = must_have(fdopendir(fd));

    unsigned serial = 0;
    for (bool found = true; found; rewinddir(dir)) {
        found = false;
        for (const struct dirent *e; (e = readdir(dir));) {
            if (streq(e->d_name, ".") || streq(e->d_name, ".."))
                continue;
            found = true;
            if (unlinkat(fd, e->d_name, 0) == 0 || errno == ENOENT)
                continue;
            const int r = errno == EISDIR ? hoist_contents(fd, e->d_name, &serial) : negative_errno();
            if (r < 0)
                return r;
            if (unlinkat(fd, e->d_name, AT_REMOVEDIR) < 0 && errno != ENOTEMPTY)
                return negative_errno();
        }
    }
    return rmdir(path) < 0 ? negative_errno() : 0;
}

char *directory_nearest(const char *path) {
    char *nearest = xstrdup(path);
    while (access(nearest, F_OK) < 0 && errno == ENOENT && nearest[0] == '/' && nearest[1] != '\0')
        str_replace(&nearest, path_dirname(nearest));
    return nearest;
}

int directory_check(const char *path) {
    AUTO_FREE char *nearest = directory_nearest(path);
    AUTO_FREE char *within = xasprintf("%s/.", nearest);
    return faccessat(AT_FDCWD, within, W_OK | X_OK, AT_EACCESS) < 0 ? negative_errno() : 0;
}
